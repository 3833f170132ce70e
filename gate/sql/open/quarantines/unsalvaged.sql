-- Open ones from before 0.3.0, of which nobody has noted the rows.
SELECT load_id AS "load_id!", filename, loadgate.content_of(arrival) AS "sha256!", coalesce(vendor, '') AS "vendor!", business_date
FROM loadgate.standing_quarantines(NULL) held JOIN loadgate.arrivals arrival ON arrival.id = arrival_id
WHERE held.feed_id = $1 AND answer_id IS NULL AND reason NOT IN ('UNREADABLE', 'CARD_NUMBERS') AND loadgate.erased_by(arrival) IS NULL
  AND NOT EXISTS (SELECT FROM loadgate.quarantined_rows WHERE load_id = held.load_id)
