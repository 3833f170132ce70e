SELECT keyless AS "vendor!", load.arrival_id, arrival.filename, arrival.received_at, load.business_date, load.row_count,
       load.totals AS "totals: Sql<Totals>",
       -- A repeat of the same bytes is the same file.
       loadgate.comment_of((SELECT max(answer_id) FROM loadgate.standing_quarantines(NULL)
                            WHERE (feed_id, file_sha256) = ($1, arrival.file_sha256))) AS "acknowledgement: Json<Comment>"
FROM loadgate.loads load
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
CROSS JOIN unnest(reading.keyless_vendors) keyless
WHERE load.feed_id = $1 AND loadgate.is_quarantined(load.status) AND load.reason = 'KEY_MISSING' AND loadgate.erased_by(arrival) IS NULL
  AND NOT EXISTS (SELECT FROM loadgate.settlements WHERE load_id = load.id)
  AND NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = load.arrival_id AND id > reading.id)
ORDER BY keyless, load.arrival_id
