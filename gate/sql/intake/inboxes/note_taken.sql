INSERT INTO loadgate.inbox_files (key, feed, source, place, name, sha256, modified, marked, arrival_id)
SELECT seen.key, feed, source, place, name, file_sha256, modified, marked, arrival.id
FROM jsonb_populate_recordset(NULL::loadgate.inbox_files, $1) seen
JOIN loadgate.idempotency_keys used
    ON used.key = seen.key AND user_id = (SELECT id FROM loadgate.users WHERE name = '(inbox)')
JOIN loadgate.arrivals arrival ON arrival.id = used.arrival_id
WHERE NOT EXISTS (SELECT FROM loadgate.inbox_files WHERE key = seen.key)
ORDER BY arrival.id
ON CONFLICT DO NOTHING
