CREATE OR REPLACE VIEW reporting.daily_totals WITH (security_barrier) AS
SELECT feed.name AS feed,
       min(load.vendor) AS vendor,
       load.business_date,
       total.key AS currency,
       sum((load.currency_rows ->> total.key)::bigint)::bigint AS row_count,
       sum(total.value::numeric) AS amount_total,
       coalesce(min(reviewed.open_reviews), 0) AS open_reviews,
       coalesce(sum(total.value::numeric) FILTER (WHERE load.reason = 'ADJUSTMENT'), 0) AS adjusted_total
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
LEFT JOIN loadgate.reported_reviews() reviewed
    ON (reviewed.feed_id, reviewed.vendor_key, reviewed.business_date) = (feed.id, load.vendor_key, load.business_date)
CROSS JOIN LATERAL jsonb_each_text(load.totals) total
WHERE load.status = 'ACCEPTED' AND feed.name <> ALL (array(TABLE loadgate.hidden_feeds))
GROUP BY feed.id, feed.name, load.vendor_key, load.business_date, total.key;
