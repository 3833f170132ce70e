-- For `verify`: whether what is kept for these days holds now, and yet is not what a fresh calculation gives.
CREATE OR REPLACE FUNCTION loadgate.kept_days_differ(feed bigint, since date, until date) RETURNS boolean
LANGUAGE plpgsql STABLE SET jit = off SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    today CONSTANT date := loadgate.kept_through(feed);
    kinds CONSTANT text[] := '{REVIEW,ABSENT,QUARANTINE,LEFT_OUT,BREAK,VOLUME}';
BEGIN
    -- A deadline may pass meanwhile, so the last line asks again.
    RETURN today IS NOT NULL AND EXISTS (
        SELECT FROM (
            SELECT own::text, 1 FROM loadgate.items(feed, since, until, NULL, kinds, today) own
            UNION ALL SELECT own::text, -1 FROM loadgate.fresh_items(feed, since, until, NULL, kinds, today) own
            UNION ALL SELECT own::text, 1 FROM loadgate.deliveries(feed, since, least(until, today), NULL) own
            UNION ALL SELECT own::text, -1 FROM loadgate.fresh_deliveries(feed, since, least(until, today), NULL) own
            UNION ALL SELECT own::text, 1 FROM loadgate.kept_totals own WHERE feed_id = feed AND business_date BETWEEN since AND until
            UNION ALL SELECT own::text, -1 FROM loadgate.fresh_totals own WHERE feed_id = feed AND business_date BETWEEN since AND until
            -- A place counts from wherever the calculation began.
            UNION ALL SELECT (to_jsonb(own) - '{feed_id,place}'::text[])::text, 1 FROM loadgate.kept_balances own
                      WHERE feed_id = feed AND business_date BETWEEN since AND until
            UNION ALL SELECT (to_jsonb(own) - 'place')::text, -1 FROM loadgate.chain(feed, since, until, NULL) own
                      WHERE business_date <= until
            UNION ALL SELECT concat(key, value), 1 FROM loadgate.kept_feeds, jsonb_each_text(usual_days)
                      WHERE feed_id = feed AND value IS NOT NULL
            UNION ALL SELECT vendor_key || usual, -1 FROM loadgate.vendors_of(feed), loadgate.usual_day(feed, vendor_key) usual
                      WHERE usual IS NOT NULL
        ) sides (line, side) GROUP BY line HAVING sum(side) <> 0) AND loadgate.kept_through(feed) IS NOT NULL;
END $$;
