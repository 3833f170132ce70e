-- Counted ones first, and then the latest.
SELECT fingerprint, id, slot_id AS "slot_id!", loadgate.counts(status) AS "counts!"
FROM loadgate.replay_fingerprints JOIN loadgate.loads ON id = load_id
WHERE fingerprint = ANY ($1) AND rule = $2 AND feed_id = $3 AND feed_version = $4 AND loadgate.may_count(status)
ORDER BY status, id DESC
