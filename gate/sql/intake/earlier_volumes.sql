-- One list for each load, or for each slot where files overlap.
SELECT own.slot AS "slot!", rows AS "rows!", earlier.totals AS "totals!: Json<Vec<Totals>>"
FROM unnest($2::text[], $3::date[], $4::bigint[]) AS own (vendor, day, slot), LATERAL (
    SELECT array_agg(row_count) AS rows, jsonb_agg(totals) AS totals FROM loadgate.loads
    WHERE feed_id = $1 AND vendor_key = own.vendor AND business_date <= day AND (day - business_date) % 7 = 0
      AND loadgate.counts(status) AND slot_id <> own.slot AND reason <> 'ADJUSTMENT' AND id <> ALL ($5)
    GROUP BY business_date, CASE WHEN $7 THEN slot_id ELSE id END
    ORDER BY business_date DESC, max(id) DESC LIMIT $6) earlier
