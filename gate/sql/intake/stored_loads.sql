SELECT load.id, load.status AS "status: Sql<Status>", load.review_id, arrival.filename,
       reading.edition < $2 AND load.feed_version = $3 AND EXISTS (
           SELECT FROM loadgate.arrivals new WHERE new.id = $4 AND new.id <> arrival.id
             AND new.file_sha256 = arrival.file_sha256 AND (NOT (SELECT $5::boolean) OR new.filename = arrival.filename))
                 AS "is_read_anew!",
       arrival.received_at,
       load.slot_id AS "slot_id!", load.feed_version, load.row_count,
       load.content_fingerprint AS "content_fingerprint!", load.key_fingerprint,
       load.totals AS "totals: Sql<Totals>", load.whole AS "whole: Json<Whole>",
       load.opening AS "opening!: Sql<Option<Totals>>", load.closing AS "closing!: Sql<Option<Totals>>",
       load.unusual_volume IS NOT NULL AS "has_unusual_volume!",
       (SELECT $6::boolean) AND EXISTS (SELECT FROM loadgate.reviews WHERE load_id = load.id AND loadgate.is_open(state))
           AS "is_in_question!",
       CASE WHEN (SELECT $6) THEN (SELECT max(business_date) FROM loadgate.loads
                          WHERE reading_id = load.reading_id AND vendor_key = load.vendor_key)
            ELSE load.business_date END AS "file_reaches!"
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
WHERE load.slot_id = ANY ((SELECT $1::bigint[])::bigint[]) AND NOT loadgate.is_retry(load.status) ORDER BY load.id
