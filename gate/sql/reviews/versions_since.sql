-- The texts of the feed that have stood since a review opened, or since a rejected one of the same file did.
WITH began AS (
    SELECT feed_id, min(opened_at) AS at FROM loadgate.reviews
    WHERE id = $1 OR state = 'REJECTED' AND id = ANY (array(
        SELECT review_id FROM loadgate.loads
        WHERE arrival_id = ANY (array(SELECT arrival_id FROM loadgate.loads WHERE review_id = $1))))
    GROUP BY feed_id
)
SELECT toml FROM loadgate.feed_versions text JOIN began USING (feed_id)
WHERE NOT EXISTS (SELECT FROM loadgate.feed_versions
                  WHERE (feed_id, version) = (text.feed_id, text.version + 1) AND applied_at < began.at)
ORDER BY version
