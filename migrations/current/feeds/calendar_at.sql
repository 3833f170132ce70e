CREATE OR REPLACE FUNCTION loadgate.calendar_at(feed bigint, moment timestamptz) RETURNS SETOF loadgate.calendars
LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT * FROM loadgate.calendars WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
$$;
