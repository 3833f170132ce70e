-- Those that were read before their feed had a `booked` column. Their rows keep the dates that the manifest gives them.
CREATE OR REPLACE FUNCTION loadgate.unbooked_loads(feed text) RETURNS SETOF bigint
LANGUAGE sql STABLE PARALLEL SAFE ROWS 100 AS $$
    SELECT load.id FROM loadgate.feeds JOIN loadgate.calendars ON feed_id = id AND NOT is_booked, LATERAL (
        SELECT id FROM loadgate.loads WHERE (feed_id, feed_version) = (feeds.id, calendars.version) OFFSET 0) load
    WHERE name = feed
$$;
