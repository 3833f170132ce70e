SELECT arrival.filename, reading.headers
FROM loadgate.readings reading JOIN loadgate.arrivals arrival ON arrival.id = reading.arrival_id
WHERE cardinality(reading.headers) > 0 AND reading.id IN (
    SELECT (SELECT reading_id FROM loadgate.loads WHERE feed_id = (SELECT $1::bigint) AND vendor_key = wanted
              AND arrival_id < (SELECT $2::bigint)
            ORDER BY id DESC LIMIT 1)
    FROM unnest((SELECT $3::text[])) wanted)
ORDER BY reading.id
