SELECT load.id, load.status AS "status: Sql<Status>", load.review_id, arrival.filename,
       reading.edition < $2 AND load.feed_version = $3 AND EXISTS (
           SELECT FROM loadgate.arrivals new WHERE new.id = $4 AND new.id <> arrival.id
             AND new.file_sha256 = arrival.file_sha256 AND (NOT $5 OR new.filename = arrival.filename)) AS "is_read_anew!",
       arrival.received_at,
       load.slot_id AS "slot_id!", load.feed_version, load.row_count,
       load.content_fingerprint AS "content_fingerprint!", load.key_fingerprint
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
WHERE load.slot_id = ANY (array(SELECT unnest($1::bigint[]))) AND NOT loadgate.is_retry(load.status) ORDER BY load.id
