WITH noted AS (
    INSERT INTO loadgate.publications (name, feed, location, scale, generation, position, digest, erasures,
                                       feed_version, published_at)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, loadgate.clock())
    ON CONFLICT (name, feed) DO UPDATE
    SET (location, scale, generation, position, digest, erasures, feed_version, published_at, error, seen_at)
        = ($3, $4, $5, $6, $7, $8, $9, loadgate.clock(), NULL, now())
)
SELECT NOT EXISTS (SELECT FROM loadgate.publications
                   WHERE (name, feed, location, generation, digest) = ($1, $2, $3, $5, $7)) AS "is_news!"
