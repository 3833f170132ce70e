-- The days that reports and packs show: from the feed's first to today in its time zone.
CREATE OR REPLACE FUNCTION loadgate.known_days(feed bigint) RETURNS TABLE (first_day date, last_day date) LANGUAGE sql STABLE AS $$
    SELECT least((SELECT min(business_date) FROM loadgate.vendors_of(feed) vendor, LATERAL (
                      SELECT business_date FROM loadgate.loads
                      WHERE (feed_id, vendor_key) = (feed, vendor.vendor_key) AND status <> 'QUARANTINED'
                      ORDER BY 1 LIMIT 1) earliest),
                 (SELECT min(coalesce(business_date, received_on)) FROM loadgate.quarantines WHERE feed_id = feed),
                 (SELECT min(first_row_date) FROM loadgate.loads WHERE feed_id = feed AND first_row_date < business_date),
                 (SELECT min(day) FROM loadgate.quarantined_days WHERE feed_id = feed AND day >= '1900-01-01'),
                 (SELECT min(applied_at AT TIME ZONE time_zone)::date FROM loadgate.feed_versions WHERE feed_id = feed),
                 loadgate.first_day_of(feed, NULL)),
           (loadgate.clock() AT TIME ZONE time_zone)::date
    FROM loadgate.calendars WHERE feed_id = feed ORDER BY version DESC LIMIT 1
$$;
