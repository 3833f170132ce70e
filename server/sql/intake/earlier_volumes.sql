-- One list for each load, or for each slot where files overlap.
SELECT array_agg(row_count) AS "rows!", jsonb_agg(totals) AS "totals!: Json<Vec<Totals>>" FROM loadgate.loads
WHERE feed_id = $1 AND vendor_key = $2 AND business_date <= $3 AND ($3 - business_date) % 7 = 0
  AND loadgate.counts(status) AND slot_id <> $4 AND reason <> 'ADJUSTMENT' AND id <> ALL ($5)
GROUP BY business_date, CASE WHEN $7 THEN slot_id ELSE id END ORDER BY business_date DESC, max(id) DESC LIMIT $6
