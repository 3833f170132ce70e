-- `is_seen` if a reviewer had it before them.
CREATE OR REPLACE VIEW loadgate.unusual_volumes AS
SELECT id AS load_id, unusual_volume AS message, review_id IS NOT NULL AS is_seen, '-infinity'::timestamptz AS at
FROM loadgate.loads WHERE unusual_volume IS NOT NULL
UNION ALL
SELECT load_id, message, false, at FROM loadgate.volume_notes;
