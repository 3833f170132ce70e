INSERT INTO loadgate.inbox_files (key, feed, source, place, name, sha256, modified, marked, arrival_id)
SELECT key, feed, source, place, name, $2, modified, marked, earlier.id
FROM jsonb_populate_record(NULL::loadgate.inbox_files, $1) seen, LATERAL (
    SELECT id FROM loadgate.arrivals
    WHERE origin = 'inbox' AND file_sha256 = $2 AND filename = trim(seen.name)
      AND feed_id = (SELECT id FROM loadgate.feeds WHERE name = seen.feed)
    ORDER BY id DESC LIMIT 1) earlier
WHERE coalesce((SELECT (sha256, modified) = ($2, seen.modified) FROM loadgate.inbox_files
                WHERE (feed, source, place, name) = (seen.feed, seen.source, seen.place, seen.name)
                ORDER BY id DESC LIMIT 1), true)
ON CONFLICT (key) DO UPDATE SET key = excluded.key
