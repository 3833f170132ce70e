-- The other open reviews of files for these slots.
SELECT review_id AS "id!", (array_agg(filename ORDER BY arrival.id DESC))[1] AS "filename!", max(received_at) AS "received_at!",
       jsonb_agg(totals) AS "totals!: Json<Vec<Totals>>", count(*) FILTER (WHERE slot_id <> ALL ($2)) AS "other_load_count!"
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = arrival_id
WHERE loadgate.is_pending(status) AND review_id <> $1
  AND review_id IN (SELECT review_id FROM loadgate.loads WHERE slot_id = ANY ($2) AND loadgate.is_pending(status))
GROUP BY review_id ORDER BY review_id
