-- A load is no rival of its own review, nor of one whose rows it only repeats.
INSERT INTO loadgate.review_rivals (review_id, load_id, bearer_id)
SELECT pending.review_id, coalesce(new.duplicate_of, new.id), new.id
FROM loadgate.loads new JOIN loadgate.under_review pending USING (slot_id)
WHERE new.id = ANY ($1) AND new.review_id IS DISTINCT FROM pending.review_id AND pending.load_id <> ALL (new.same_as)
  AND (new.duplicate_of = pending.load_id AND (new.reason = 'SAME_CONTENT' OR new.pattern = 'increments')) IS NOT TRUE
ON CONFLICT DO NOTHING RETURNING review_id
