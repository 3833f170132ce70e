-- Brings what is kept for a feed up to date, from the first day that a change can have reached. The caller holds
-- `kept_feeds` locked, in a repeatable read.
CREATE OR REPLACE FUNCTION loadgate.keep_days(feed bigint) RETURNS void
LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    began CONSTANT timestamptz := loadgate.clock();
    time_zone CONSTANT text := (SELECT own.time_zone FROM loadgate.calendar_at(feed, NULL) own);
    today CONSTANT date := began AT TIME ZONE time_zone;
    -- These are as many as there were incidents, so all are compared. The others are found by looking at every day.
    few CONSTANT text[] := '{REVIEW,QUARANTINE,LEFT_OUT,VOLUME}';
    kept CONSTANT loadgate.kept_feeds := (SELECT own FROM loadgate.kept_feeds own WHERE feed_id = feed AND lower(holds) <= began);
    reach date;
BEGIN
    WITH new_items AS MATERIALIZED (
        SELECT item FROM loadgate.fresh_items(feed, '0001-01-01', '9999-12-31', NULL, few, today) item
    ), new AS MATERIALIZED (
        SELECT * FROM loadgate.premises(feed) UNION ALL SELECT (item).first_day, md5(item::text) FROM new_items
    ), old AS MATERIALIZED (
        SELECT day, digest FROM loadgate.kept_premises WHERE feed_id = feed
    ), gone AS (
        DELETE FROM loadgate.kept_premises WHERE feed_id = feed AND (day, digest) NOT IN (TABLE new) RETURNING day
    ), come AS (
        INSERT INTO loadgate.kept_premises SELECT feed, * FROM (TABLE new EXCEPT TABLE old) fact RETURNING day
    ), dropped AS (
        DELETE FROM loadgate.kept_items WHERE feed_id = feed AND (item).kind = ANY (few)
    ), added AS (
        INSERT INTO loadgate.kept_items SELECT feed, item FROM new_items
    )
    SELECT min(day) INTO reach FROM (TABLE gone UNION ALL TABLE come) changed;
    reach := greatest('0001-01-01', CASE WHEN kept.feed_id IS NOT NULL THEN loadgate.reach_of_change(kept, reach) END);

    DELETE FROM loadgate.kept_items WHERE feed_id = feed AND (item).kind <> ALL (few) AND (item).last_day >= reach;
    INSERT INTO loadgate.kept_items
    SELECT feed, item FROM loadgate.fresh_items(feed, reach, '9999-12-31', NULL, '{ABSENT,BREAK}', today) item;
    DELETE FROM loadgate.kept_deliveries WHERE feed_id = feed AND business_date >= reach;
    INSERT INTO loadgate.kept_deliveries SELECT feed, * FROM loadgate.fresh_deliveries(feed, reach, today, NULL);
    DELETE FROM loadgate.kept_balances WHERE feed_id = feed AND business_date >= reach;
    INSERT INTO loadgate.kept_balances SELECT feed, * FROM loadgate.chain(feed, reach, 'infinity', NULL) ORDER BY business_date;
    DELETE FROM loadgate.kept_totals WHERE feed_id = feed AND business_date >= reach;
    INSERT INTO loadgate.kept_totals
    SELECT * FROM loadgate.fresh_totals WHERE feed_id = feed AND business_date >= reach ORDER BY business_date;

    DELETE FROM loadgate.kept_feeds WHERE feed_id = feed;
    INSERT INTO loadgate.kept_feeds
    SELECT feed, (SELECT seq FROM loadgate.audit_head), (SELECT coalesce(max(position), 0) FROM loadgate.count_changes),
           tstzrange(began, greatest(began, least(min(due_at), (today + 1)::timestamp AT TIME ZONE time_zone))), today,
           least(today, min(business_date)),
           (SELECT coalesce(kept.usual_days, '{}') || coalesce(jsonb_object_agg(vendor_key, loadgate.usual_day(feed, vendor_key)), '{}')
            FROM (SELECT DISTINCT vendor_key FROM loadgate.loads
                  WHERE feed_id = feed AND business_date >= reach AND loadgate.stores_rows(status)) changed)
    FROM loadgate.kept_deliveries WHERE feed_id = feed AND business_date >= reach AND due_at > began;
END $$;
