-- One list for each load, or for each slot where files overlap. The payouts of one day share one look at the past.
WITH own AS (
    SELECT * FROM unnest($2::text[], $3::date[], $4::bigint[]) AS own (vendor, day, slot)
), newest AS MATERIALIZED (
    SELECT vendor, day, earlier.* FROM (SELECT DISTINCT vendor, day FROM own) asked, LATERAL (
        SELECT slot_id, business_date, max(id) AS last, array_agg(row_count) AS rows, jsonb_agg(totals) AS totals
        FROM loadgate.loads
        WHERE feed_id = $1 AND vendor_key = asked.vendor AND business_date <= day AND (day - business_date) % 7 = 0
          AND loadgate.counts(status) AND reason <> 'ADJUSTMENT' AND id <> ALL ($5)
        GROUP BY business_date, slot_id, CASE WHEN NOT $7 THEN id END
        ORDER BY business_date DESC, max(id) DESC
        -- With room for a slot's own loads.
        LIMIT $6::bigint + (SELECT coalesce(max(loads), 0) FROM (
            SELECT count(*) AS loads FROM loadgate.loads WHERE slot_id = ANY ($4) GROUP BY slot_id) slot)) earlier
)
SELECT slot AS "slot!", rows AS "rows!", totals AS "totals!: Json<Vec<Totals>>"
FROM (SELECT slot, rows, totals,
             row_number() OVER (PARTITION BY slot, day, vendor ORDER BY business_date DESC, last DESC) AS place
      FROM own JOIN newest USING (vendor, day) WHERE slot_id <> slot) ranked
WHERE place <= $6 ORDER BY slot, place
