-- Every arrival that has the bytes of one of these, as they were sent or as they were decrypted.
WITH given AS (
    SELECT DISTINCT unnest(ARRAY[file_sha256, loadgate.content_of(arrival)]) AS sha256
    FROM loadgate.arrivals arrival WHERE id = ANY ($1)
)
SELECT arrival.id, feed.name AS feed, filename, ARRAY[file_sha256, loadgate.content_of(arrival)] AS "hashes!",
       own.rows AS "rows!", own.review_id, own.loads AS "loads!", own.has_counted AS "has_counted!"
FROM loadgate.arrivals arrival JOIN loadgate.feeds feed ON feed.id = feed_id, LATERAL (
    SELECT coalesce(sum(row_count) FILTER (WHERE loadgate.stores_rows(status)), 0)::bigint AS rows,
           max(review_id) FILTER (WHERE loadgate.is_pending(status)) AS review_id,
           coalesce(array_agg(id) FILTER (WHERE loadgate.stores_rows(status)), '{}') AS loads,
           coalesce(bool_or(EXISTS (SELECT FROM loadgate.count_changes WHERE load_id = loads.id)), false) AS has_counted
    FROM loadgate.loads WHERE arrival_id = arrival.id) own
WHERE arrival.id IN (SELECT id FROM loadgate.arrivals WHERE file_sha256 IN (TABLE given)
                     UNION SELECT arrival_id FROM loadgate.decryptions WHERE sha256 IN (TABLE given))
ORDER BY arrival.id
