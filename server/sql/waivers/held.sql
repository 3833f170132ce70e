SELECT keyless AS "vendor!", array_agg(load.arrival_id ORDER BY load.arrival_id) AS "arrivals!: Sql<Vec<ArrivalId>>",
       min(arrival.received_at) AS "since!"
FROM loadgate.loads load
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
CROSS JOIN unnest(reading.keyless_vendors) keyless
WHERE load.feed_id = $1 AND loadgate.is_quarantined(load.status) AND load.reason = 'KEY_MISSING'
  AND NOT EXISTS (SELECT FROM loadgate.readings later WHERE later.arrival_id = load.arrival_id
      AND later.id > reading.id)
GROUP BY keyless ORDER BY keyless
