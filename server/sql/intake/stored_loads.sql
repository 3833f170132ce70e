SELECT load.id, load.status AS "status: Sql<Status>", arrival.filename, arrival.received_at,
       load.slot_id AS "slot_id!", load.feed_version, load.row_count,
       load.content_fingerprint AS "content_fingerprint!", load.key_fingerprint
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
WHERE load.slot_id = ANY (array(SELECT unnest($1::bigint[]))) AND NOT loadgate.is_retry(load.status) ORDER BY load.id
