-- A copy whose feed has not changed moves on to the latest change, so that the next look is short.
WITH wanted AS (
    SELECT feed.name AS feed, copy.location IS DISTINCT FROM $2 OR copy.error IS NOT NULL
               OR EXISTS (SELECT FROM loadgate.unpublished(copy)) AS is_behind
    FROM loadgate.feeds feed LEFT JOIN loadgate.publications copy ON (copy.name, copy.feed) = ($1, feed.name)
    WHERE loadgate.is_among(feed.name, (SELECT loadgate.feeds_of($3)))
), watched AS (
    INSERT INTO loadgate.publications AS copy (name, feed, location, position)
    SELECT $1, feed, $2,
           CASE WHEN is_behind THEN 0 ELSE (SELECT coalesce(max(position), 0) FROM loadgate.count_changes) END
    FROM wanted ORDER BY feed
    ON CONFLICT (name, feed) DO UPDATE
    SET position = greatest(copy.position, excluded.position), seen_at = now(), location = $2,
        generation = CASE WHEN copy.location = $2 THEN copy.generation END
)
SELECT feed AS "feed!", is_behind AS "is_behind!" FROM wanted ORDER BY feed
