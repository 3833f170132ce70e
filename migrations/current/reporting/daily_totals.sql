CREATE OR REPLACE VIEW reporting.daily_totals AS
SELECT feed.name AS feed,
       min(load.vendor) AS vendor,
       load.business_date,
       total.key AS currency,
       sum((load.currency_rows ->> total.key)::bigint)::bigint AS row_count,
       sum(total.value::numeric) AS amount_total,
       -- A correction of a batch can carry another date than the load that it would replace.
       (SELECT count(DISTINCT pending.review_id)
        FROM loadgate.loads same_day
        JOIN loadgate.under_review pending ON pending.slot_id = same_day.slot_id
        WHERE (same_day.feed_id, same_day.vendor_key, same_day.business_date) = (feed.id, load.vendor_key, load.business_date)
          AND same_day.status IN ('ACCEPTED', 'CORRECTION_PENDING')) AS open_reviews,
       coalesce(sum(total.value::numeric) FILTER (WHERE load.reason = 'ADJUSTMENT'), 0) AS adjusted_total
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
CROSS JOIN LATERAL jsonb_each_text(load.totals) total
WHERE load.status = 'ACCEPTED'
GROUP BY feed.id, feed.name, load.vendor_key, load.business_date, total.key;
