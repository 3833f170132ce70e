-- Those that few files have overtaken, that have an approval which must lapse, or whose figures the loads $3 change.
SELECT id FROM loadgate.reviews review
WHERE id = ANY ($1)
  AND (NOT EXISTS (SELECT FROM loadgate.review_rivals WHERE review_id = review.id OFFSET $2)
       OR EXISTS (SELECT FROM loadgate.review_decisions WHERE (review_id, version) = (review.id, review.version))
       OR EXISTS (SELECT FROM loadgate.review_rivals JOIN loadgate.loads new ON new.id = bearer_id
                  WHERE review_rivals.review_id = review.id AND new.id = ANY ($3) AND loadgate.counts(status)))
