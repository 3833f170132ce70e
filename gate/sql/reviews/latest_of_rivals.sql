WITH chosen AS (
    SELECT under_review.review_id, load.slot_id, arrival_id
    FROM loadgate.under_review JOIN loadgate.loads load ON load.id = load_id JOIN loadgate.feeds feed ON feed.id = feed_id
    WHERE under_review.review_id = ANY ($1) AND loadgate.is_among(name, $2)
)
SELECT own.review_id AS "id!", (array_agg(other.review_id ORDER BY other.arrival_id DESC, other.review_id DESC))[1] AS "latest!"
FROM chosen own JOIN chosen other USING (slot_id)
GROUP BY own.review_id HAVING count(DISTINCT other.review_id) > 1
