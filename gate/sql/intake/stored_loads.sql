-- An overtaken load is no part of its slot's past. It is given only while the review that it was in is open.
SELECT load.id, load.arrival_id, load.reason AS "reason: Sql<Reason>", load.flag_notes AS "flags: Json<Vec<Flag>>",
       load.superseded_by, coalesce(load.key_sharers, '{}') AS "key_sharers!", loadgate.stood_by(load) AS "is_bystander!",
       is_overtaken AS "is_overtaken!",
       (SELECT count(*) FROM loadgate.loads
        WHERE load.status = 'REJECTED' AND review_id = load.review_id AND status = 'REJECTED') AS "review_load_count!",
       load.status AS "status: Sql<Status>", load.review_id, arrival.filename,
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
       CASE WHEN (SELECT $6::boolean) OR load.status = 'REJECTED'
            THEN (SELECT max(business_date) FROM loadgate.loads
                          WHERE reading_id = load.reading_id AND vendor_key = load.vendor_key)
            ELSE load.business_date END AS "file_reaches!"
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
CROSS JOIN loadgate.is_overtaken(load.status, load.review_id, load.superseded_by)
WHERE load.slot_id = ANY ((SELECT $1::bigint[])::bigint[]) AND NOT loadgate.is_retry(load.status)
  AND (NOT is_overtaken OR (SELECT loadgate.is_open(state) FROM loadgate.reviews WHERE id = load.review_id))
ORDER BY load.id
