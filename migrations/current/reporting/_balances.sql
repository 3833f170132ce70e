CREATE OR REPLACE VIEW reporting._balances WITH (security_barrier) AS
WITH shown AS MATERIALIZED (TABLE loadgate.shown_feeds)
SELECT * FROM (
    SELECT feed, vendor, currency, business_date, load_id, opening, closing, previous_closing, state
    FROM shown JOIN loadgate.kept_balances USING (feed_id) WHERE is_kept
    UNION ALL
    SELECT feed, vendor, currency, day, load_id, opening, closing, previous_closing, state
    FROM shown, loadgate.reported_load_days(feed_id) day, loadgate.reported_balances(feed_id, day) WHERE NOT is_kept) links;
DROP FUNCTION IF EXISTS loadgate.reported_balances();
