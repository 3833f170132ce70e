-- Those with rows in the range that count now or, with a moment, did then.
SELECT load.id, feed.name AS feed, vendor AS "vendor!", first_row_date AS "first_date!",
       loadgate.last_day_of(business_date, row_dates) AS "last_date!",
       totals AS "totals: Sql<Totals>", currency_rows AS "currency_rows: Json<BTreeMap<String, i64>>",
       reason = 'ADJUSTMENT' AS "is_adjustment!", loadgate.counts(status) AS "counts_now!",
       counted_then AS "counted_then!",
       CASE WHEN $4::timestamptz IS NOT NULL AND counted_then <> loadgate.counts(status) THEN (
           SELECT review_id FROM loadgate.audit_events WHERE load_id = load.id AND starts_with(action, 'load_')
           ORDER BY seq DESC LIMIT 1) END AS review
FROM loadgate.loads load JOIN loadgate.feeds feed ON feed.id = feed_id,
LATERAL (SELECT $4::timestamptz IS NOT NULL AND coalesce((SELECT bool_and(counts) FROM loadgate.count_changes
                                             WHERE load_id = load.id AND at <= $4), false) AS counted_then) past
WHERE loadgate.is_among(feed.name, $1) AND row_count > 0
  AND load.id IN (SELECT id FROM loadgate.loads WHERE business_date BETWEEN $2 AND $3
                  UNION ALL
                  SELECT id FROM loadgate.loads
                  WHERE first_row_date < business_date AND business_date > $3 AND first_row_date <= $3
                  UNION ALL
                  SELECT id FROM loadgate.loads
                  WHERE loadgate.last_day_of(business_date, row_dates) > business_date AND business_date < $2
                    AND loadgate.last_day_of(business_date, row_dates) >= $2)
  AND (loadgate.counts(status) OR counted_then)
