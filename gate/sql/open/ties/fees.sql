SELECT date_trunc('month', other_date::timestamp)::date AS "month!", feed, currency, count(*) AS "payouts!",
       sum(fee) AS "amount!"
FROM loadgate.tie_items
WHERE fee IS NOT NULL AND ($1::text IS NULL OR feed = $1)
  AND other_date >= (SELECT date_trunc('month', max(other_date) - interval '11 months') FROM loadgate.tie_items
                     WHERE fee IS NOT NULL)
GROUP BY 1, 2, 3 ORDER BY 1 DESC, 2, 3
