WITH alike AS MATERIALIZED (
    SELECT id, array(SELECT id FROM loadgate.slots WHERE loose_key = own.loose_key AND feed_id = own.feed_id
        AND id <> ALL ((SELECT $1::bigint[])::bigint[])) AS others
    FROM loadgate.slots own WHERE id = ANY ((SELECT $1)::bigint[]))
SELECT alike.id AS "slot!", load.id AS "load!"
FROM alike, LATERAL (SELECT id, status, review_id, superseded_by FROM loadgate.loads WHERE slot_id = ANY (others) ORDER BY status, id) load
WHERE others <> '{}' AND NOT loadgate.is_retry(status) AND NOT loadgate.is_superseded(status)
  AND NOT loadgate.is_overtaken(status, review_id, superseded_by)
ORDER BY status, load.id
