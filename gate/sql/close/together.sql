-- A period, and the others of its close, as far as they are still closed.
SELECT other.id, name AS feed, other.first_day, other.last_day
FROM loadgate.periods own JOIN loadgate.periods other ON other.id = own.id OR other.close_id = own.close_id
JOIN loadgate.feeds feed ON feed.id = other.feed_id
WHERE own.id = $1 AND other.reopened_at IS NULL ORDER BY other.feed_id, other.id
