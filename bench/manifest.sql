-- Brings the manifest to 1,000,000 loads, as copies of a real one: 8 feeds of 125 vendors, for 1,000 days up to yesterday.
-- Of each hundred, nine are retries and one is a quarantine that nobody has acknowledged. They have no rows or events.
CREATE TEMPORARY TABLE seed AS
SELECT 100000 + number AS id, feed.id AS feed_id, 'V' || number / 8 % 125 AS vendor, current_date - 1000 + number / 1000 AS day,
       CASE WHEN number % 101 = 100 THEN 'QUARANTINED' WHEN number % 11 = 10 THEN 'DUPLICATE_RETRY' ELSE 'ACCEPTED' END AS status,
       encode(sha256(number::text::bytea), 'hex') AS hash, jsonb_build_object('USD', (number % 99991)::numeric(12, 2)::text) AS totals
FROM generate_series(0, 999999) number JOIN loadgate.feeds feed ON feed.name = 'small_' || number % 8 ORDER BY number;

SET session_replication_role = replica;
INSERT INTO loadgate.arrivals (id, feed_id, filename, file_sha256, byte_count, sender_id, origin, received_at) OVERRIDING SYSTEM VALUE
SELECT id, feed_id, vendor || '_' || day || '.csv', hash, 200, 1, 'api', day + 1 FROM seed;
INSERT INTO loadgate.readings (id, arrival_id, read_by, headers, skipped_rows, notices, problems, problem_count, keyless_vendors)
OVERRIDING SYSTEM VALUE SELECT id, id, 1, '{}', 0, '{}', '[]', 0, '{}' FROM seed;
INSERT INTO loadgate.slots (id, feed_id, key) OVERRIDING SYSTEM VALUE SELECT id, feed_id, vendor || '|' || day || '|' FROM seed;
INSERT INTO loadgate.loads (id, reading_id, arrival_id, feed_id, feed_version, slot_id, vendor, vendor_key, business_date, first_row_date,
    row_count, totals, currency_rows, key_status, content_fingerprint, status, reason, flags, flag_notes, supersedes, message, duplicate_of, same_as)
SELECT seed.id, seed.id, seed.id, seed.feed_id, 1, CASE WHEN seed.status <> 'QUARANTINED' THEN seed.id END, seed.vendor, seed.vendor, day, day,
       row_count, seed.totals, currency_rows, key_status, hash, seed.status,
       CASE seed.status WHEN 'ACCEPTED' THEN reason WHEN 'QUARANTINED' THEN 'DATE_MISMATCH' ELSE 'SAME_CONTENT' END,
       flags, flag_notes, supersedes, message, CASE WHEN seed.status = 'DUPLICATE_RETRY' THEN model.id END, same_as
FROM seed, loadgate.loads model WHERE model.id = 1;
INSERT INTO loadgate.quarantines SELECT id, feed_id, vendor, vendor, day, day + 1, id, id, 'DATE_MISMATCH', hash, day + 1 FROM seed WHERE status = 'QUARANTINED';
INSERT INTO loadgate.count_changes (load_id, counts, at) SELECT id, true, day + 1 FROM seed WHERE status = 'ACCEPTED';
SELECT setval('loadgate.' || name || '_id_seq', 2000000) FROM unnest('{arrivals, readings, slots, loads}'::text[]) name;
VACUUM ANALYZE;
CHECKPOINT;
