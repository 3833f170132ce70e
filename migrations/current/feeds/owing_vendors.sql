-- Who owes files, and for which days. A change of the feed's list holds from its own day on, and leaves the past alone.
CREATE OR REPLACE FUNCTION loadgate.owing_vendors(feed bigint, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, first_day date, last_day date) LANGUAGE sql STABLE AS $$
    WITH lists AS (
        SELECT version, applied_at, array(SELECT vendor_key FROM loadgate.listed_vendors listed
                                          WHERE feed_id = feed AND listed.version = text.version ORDER BY 1) AS keys
        FROM loadgate.feed_versions text WHERE feed_id = feed AND (moment IS NULL OR applied_at <= moment)
    ), eras AS (
        SELECT version, applied_at AS began, lead(applied_at) OVER (ORDER BY version) AS ended
        FROM (SELECT *, lag(keys) OVER (ORDER BY version) AS earlier FROM lists) list WHERE keys IS DISTINCT FROM earlier
    ), owing AS (
        SELECT version, began, ended, vendor, vendor_key,
               CASE WHEN isfinite(first_day) THEN first_day
                    ELSE (SELECT loadgate.first_day_of(feed, last_moment)) END AS first_day
        FROM eras, coalesce(ended - interval '1 microsecond', moment) last_moment,
             loadgate.expected_vendors(feed, last_moment)
    )
    SELECT vendor, vendor_key,
           CASE WHEN version = min(version) OVER own THEN min(first_day) OVER own
                ELSE greatest(first_day, (began AT TIME ZONE 'UTC')::date) END,
           coalesce((ended AT TIME ZONE 'UTC')::date - 1, 'infinity')
    FROM owing WINDOW own AS (PARTITION BY vendor_key)
$$;
