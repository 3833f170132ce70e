-- Those that would put a load into the period, take one out of it, reopen it, answer for it, or change its feed since it began.
SELECT id FROM loadgate.reviews review WHERE feed_id = $1 AND (
    id IN (SELECT review_id FROM loadgate.loads JOIN asked USING (id))
    OR EXISTS (SELECT FROM unnest(against || load_id) touched WHERE touched IN (TABLE asked))
    OR id IN (SELECT review_id FROM loadgate.under_review JOIN loadgate.displacements ON new_id = load_id
              WHERE old_id IN (TABLE asked))
    OR answer_id IN (SELECT id FROM loadgate.answers WHERE first_day <= $3 AND coalesce(last_day, $2) >= $2)
    OR id IN (SELECT loadgate.erased_by(arrival) FROM loadgate.arrivals arrival
              WHERE id IN (SELECT arrival_id FROM loadgate.loads JOIN asked USING (id)))
    OR kind IN ('FEED_CHANGE', 'ARCHIVING') AND (opened_at AT TIME ZONE 'UTC')::date >= $2)
   OR period_id IN (SELECT other.id FROM loadgate.periods own
                    JOIN loadgate.periods other ON other.id = own.id OR other.close_id = own.close_id
                    WHERE own.feed_id = $1 AND own.first_day <= $3 AND own.last_day >= $2)
ORDER BY id
