-- Quarantines that still want attention: neither acknowledged nor read again.
CREATE OR REPLACE VIEW loadgate.open_quarantines AS
SELECT load_id AS id, arrival_id, feed_id, reason, file_sha256, received_at, vendor FROM loadgate.quarantines held
WHERE NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = held.load_id)
  AND NOT EXISTS (SELECT FROM loadgate.readings
                  WHERE arrival_id = held.arrival_id AND id > held.reading_id AND reopening_comment IS NOT NULL);
