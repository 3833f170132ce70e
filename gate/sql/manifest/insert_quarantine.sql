WITH held AS (
    INSERT INTO loadgate.quarantines
    SELECT load.id, load.feed_id, $2, $3, $4, (received_at AT TIME ZONE 'UTC')::date, arrival_id, reading_id, reason,
           file_sha256, received_at, $5
    FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = arrival_id WHERE load.id = $1
    RETURNING load_id, feed_id
)
INSERT INTO loadgate.quarantined_days
SELECT load_id, feed_id, day ->> 0, day ->> 1, (day ->> 2)::date, position
FROM held, jsonb_array_elements($6) WITH ORDINALITY AS days (day, position)
