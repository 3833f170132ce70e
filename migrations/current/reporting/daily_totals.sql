CREATE OR REPLACE VIEW reporting.daily_totals WITH (security_barrier) AS
WITH shown AS MATERIALIZED (TABLE loadgate.shown_feeds)
SELECT feed, vendor, business_date, currency, row_count, amount_total, coalesce(open_reviews, 0) AS open_reviews, adjusted_total
FROM (SELECT feed, total.* FROM shown JOIN loadgate.kept_totals total USING (feed_id) WHERE is_kept
      UNION ALL
      SELECT feed, shown.feed_id, vendor, day, currency, row_count, amount_total, adjusted_total, vendor_key
      FROM shown, loadgate.reported_load_days(feed_id) day, loadgate.reported_totals(shown.feed_id, day)
      WHERE NOT is_kept) totals
LEFT JOIN loadgate.reported_reviews() reviewed USING (feed_id, vendor_key, business_date);
