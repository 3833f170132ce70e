SELECT keyless AS "vendor!", load.arrival_id, arrival.filename, arrival.received_at, load.business_date, load.row_count,
       load.totals AS "totals: Sql<Totals>",
       -- A repeat of the same bytes is the same file.
       (SELECT jsonb_build_object('user', name, 'comment', comment, 'at', at)
        FROM loadgate.quarantines seen JOIN loadgate.acknowledgements USING (load_id)
        JOIN loadgate.users ON users.id = user_id
        WHERE seen.feed_id = $1 AND seen.file_sha256 = arrival.file_sha256
        ORDER BY at DESC LIMIT 1) AS "acknowledgement: Json<Comment>"
FROM loadgate.loads load
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
CROSS JOIN unnest(reading.keyless_vendors) keyless
WHERE load.feed_id = $1 AND loadgate.is_quarantined(load.status) AND load.reason = 'KEY_MISSING'
  AND NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = load.arrival_id AND id > reading.id)
ORDER BY keyless, load.arrival_id
