-- Each version with the one before it, oldest first.
SELECT feed.name AS feed, new.version, old.toml AS before, new.toml, author.name AS by, new.applied_at AS at,
       (SELECT sentence FROM loadgate.ended_items WHERE (feed_id, version) = (feed.id, new.version)) AS ended,
       (SELECT name FROM loadgate.reviews review
        JOIN loadgate.review_decisions ON review_id = review.id JOIN loadgate.users ON users.id = user_id
        WHERE (feed_id, feed_version) = (feed.id, old.version) AND review.toml IS NOT NULL AND action = 'change'
        LIMIT 1) AS approved_by
FROM loadgate.feeds feed
JOIN loadgate.feed_versions new ON new.feed_id = feed.id
JOIN loadgate.feed_versions old ON (old.feed_id, old.version) = (feed.id, new.version - 1)
JOIN loadgate.users author ON author.id = new.applied_by
WHERE loadgate.is_among(feed.name, $1) AND (new.applied_at AT TIME ZONE 'UTC')::date >= $2
ORDER BY new.applied_at, feed.name, new.version
