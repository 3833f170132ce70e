-- Gives the eight small feeds a history, as copies of a real load: 125 vendors each, from :first to :last days ago.
-- Of a hundred loads, nine are retries and one was refused. One file in 5,000 never came, and one refused file in a
-- hundred was never settled. Two of the feeds have balances. These loads have no rows or events.
CREATE TEMPORARY TABLE seed AS
SELECT (SELECT max(id) FROM loadgate.loads) + row_number() OVER (ORDER BY number, status) AS id,
       number, feed.id AS feed_id, 'V' || number / 8 % 125 AS vendor,
       current_date - 1000 + number / 1000 AS day, status, encode(sha256((number || status)::bytea), 'hex') AS hash,
       amount, CASE WHEN number % 8 < 2 THEN amount * (number / 1000) END AS opening
FROM generate_series((1000 - :first) * 1000, (1001 - :last) * 1000 - 1) number
JOIN loadgate.feeds feed ON feed.name = 'small_' || number % 8,
     CAST(number % 1000 * 17.31 + 1 AS numeric(12, 2)) amount,
     (VALUES ('ACCEPTED', 1), ('DUPLICATE_RETRY', 11), ('QUARANTINED', 101)) kind (status, every)
WHERE number % every = 0 AND (number % 4999 <> 77 OR number % 8 < 2);

SET session_replication_role = replica;
BEGIN;
INSERT INTO loadgate.arrivals (id, feed_id, filename, file_sha256, byte_count, sender_id, origin, received_at) OVERRIDING SYSTEM VALUE
SELECT id, feed_id, vendor || '_' || day || '.csv', hash, 200, 1, 'api', day + 1 FROM seed;
INSERT INTO loadgate.readings (id, arrival_id, read_by, headers, skipped_rows, notices, problems, problem_count, keyless_vendors)
OVERRIDING SYSTEM VALUE SELECT id, id, 1, '{}', 0, '{}', '[]', 0, '{}' FROM seed;
INSERT INTO loadgate.slots (id, feed_id, key) OVERRIDING SYSTEM VALUE
SELECT 10000000 + number, feed_id, vendor || '|' || day || '|' FROM seed WHERE status = 'ACCEPTED';
INSERT INTO loadgate.loads (id, reading_id, arrival_id, feed_id, feed_version, slot_id, vendor, vendor_key, business_date,
    first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, status, reason, flags, flag_notes, supersedes,
    message, duplicate_of, same_as, opening, closing)
SELECT seed.id, seed.id, seed.id, seed.feed_id, 1, CASE WHEN seed.status <> 'QUARANTINED' THEN 10000000 + number END, seed.vendor,
       seed.vendor, day, day, row_count, jsonb_build_object('USD', amount::text), currency_rows, key_status, hash, seed.status,
       CASE seed.status WHEN 'ACCEPTED' THEN reason WHEN 'QUARANTINED' THEN 'DATE_MISMATCH' ELSE 'SAME_CONTENT' END,
       flags, flag_notes, supersedes, message, CASE WHEN seed.status = 'DUPLICATE_RETRY' THEN model.id END, same_as,
       nullif(jsonb_strip_nulls(jsonb_build_object('USD', seed.opening::text)), '{}'),
       nullif(jsonb_strip_nulls(jsonb_build_object('USD', (seed.opening + amount)::text)), '{}')
FROM seed, loadgate.loads model WHERE model.id = 1;
INSERT INTO loadgate.quarantines
SELECT id, feed_id, vendor, vendor, day, day + 1, id, id, 'DATE_MISMATCH', hash, day + 1 FROM seed WHERE status = 'QUARANTINED';
INSERT INTO loadgate.settlements SELECT id, id, day + 1 FROM seed WHERE status = 'QUARANTINED' AND number % 9999 <> 0;
INSERT INTO loadgate.count_changes (load_id, counts, at) SELECT id, true, day + 1 FROM seed WHERE status = 'ACCEPTED';
SELECT setval('loadgate.' || name || '_id_seq', (SELECT max(id) FROM seed)) FROM unnest('{arrivals, readings, loads}'::text[]) name;
COMMIT;
VACUUM ANALYZE;
DELETE FROM loadgate.kept_feeds;
