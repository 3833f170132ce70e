SELECT id, slot_id AS "slot_id!", vendor_key AS "vendor_key!", business_date AS "date!", feed_version, loadgate.counts(status) AS "counts!",
       CASE WHEN row_count > 0 THEN loadgate.dates_of(first_row_date, business_date, row_dates)
            ELSE '{}' END AS "row_dates!",
       opening AS "opening!: Sql<Option<Totals>>", closing AS "closing!: Sql<Option<Totals>>"
FROM loadgate.loads
WHERE feed_id = $1 AND vendor_key = ANY ($2) AND business_date BETWEEN $3::date - 7 AND $4::date + $5::integer
  AND loadgate.may_count(status) AND reason <> 'ADJUSTMENT' AND arrival_id <> $6
