-- Those that few files have overtaken, or that have an approval which must lapse.
SELECT id FROM loadgate.reviews review
WHERE id = ANY ($1) AND (
    NOT EXISTS (SELECT FROM loadgate.review_rivals WHERE review_id = review.id OFFSET $2)
    OR EXISTS (SELECT FROM loadgate.review_decisions WHERE (review_id, version) = (review.id, review.version)))
