-- What is not kept is worked out day by day, so that a query pays only for the days that it asks for.
CREATE OR REPLACE VIEW reporting.deliveries WITH (security_barrier) AS
WITH shown AS MATERIALIZED (TABLE loadgate.shown_feeds)
SELECT feed, vendor, business_date, state, due_at, arrival_id, doubts = '{}' AS is_reliable, doubts, is_open FROM (
    SELECT feed, vendor, business_date, state, due_at, arrival_id, doubts, is_open
    FROM shown JOIN loadgate.kept_deliveries USING (feed_id) WHERE is_kept AND business_date >= '1900-01-01'
    UNION ALL
    SELECT feed, vendor, day, state, due_at, arrival_id, doubts, is_open
    FROM shown, loadgate.reported_days(feed_id) day, loadgate.reported_deliveries(feed_id, day) WHERE NOT is_kept) days;
DROP FUNCTION IF EXISTS loadgate.reported_deliveries();
