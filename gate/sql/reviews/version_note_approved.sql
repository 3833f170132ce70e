SELECT review_id AS "id!" FROM loadgate.under_review
WHERE slot_id = ANY ($1) OR supersedes && array(SELECT id FROM loadgate.loads WHERE slot_id = ANY ($1))
   OR load_id = ANY ($2) OR EXISTS (
          SELECT FROM loadgate.loads WHERE id = load_id AND pattern IS NOT NULL AND (
              key_sharers && $3 OR id = ANY (array(SELECT unnest(key_sharers) FROM loadgate.loads
                  WHERE id = ANY ($3)))))
      OR slot_id IN (
       SELECT alike.id FROM loadgate.slots own JOIN loadgate.slots alike USING (loose_key, feed_id)
       WHERE own.id = ANY ($1))
