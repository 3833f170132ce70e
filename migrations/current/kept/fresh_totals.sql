-- What counts, by the load's business date.
CREATE OR REPLACE VIEW loadgate.fresh_totals AS
SELECT feed_id, min(vendor) AS vendor, business_date, key AS currency, sum((currency_rows ->> key)::bigint)::bigint AS row_count,
       sum(value::numeric) AS amount_total, coalesce(sum(value::numeric) FILTER (WHERE reason = 'ADJUSTMENT'), 0) AS adjusted_total,
       vendor_key
FROM loadgate.loads, jsonb_each_text(totals) WHERE status = 'ACCEPTED' GROUP BY feed_id, vendor_key, business_date, key;
