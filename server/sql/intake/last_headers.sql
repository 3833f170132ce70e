SELECT arrival.filename, reading.headers
FROM loadgate.readings reading JOIN loadgate.arrivals arrival ON arrival.id = reading.arrival_id
WHERE cardinality(reading.headers) > 0 AND reading.id IN (
    SELECT (SELECT reading_id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = wanted AND arrival_id < $2
            ORDER BY id DESC LIMIT 1)
    FROM unnest($3::text[]) wanted)
ORDER BY reading.id
