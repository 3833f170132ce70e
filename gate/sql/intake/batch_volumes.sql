-- A vendor's counted batches in some currencies, by day: on $3, and on the same weekday before it.
SELECT business_date AS "date!", count(*) AS "loads!",
       sum((SELECT sum(value::bigint) FROM jsonb_each_text(currency_rows) WHERE key = ANY ($4)))::bigint AS "rows!",
       loadgate.sum_of(array_agg(totals)) AS "totals!: Json<Totals>",
       bool_or(unusual_volume IS NOT NULL OR id IN (SELECT load_id FROM loadgate.volume_notes)) AS "is_noted!"
FROM loadgate.sent_loads
WHERE (feed_id, vendor_key) = ($1, $2) AND business_date <= $3 AND ($3 - business_date) % 7 = 0 AND totals ?| $4
  AND loadgate.counts(status) AND id <> ALL ($5)
GROUP BY 1 ORDER BY 1 DESC LIMIT $6::bigint + 1
