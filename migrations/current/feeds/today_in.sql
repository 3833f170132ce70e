-- In the feed's time zone.
CREATE OR REPLACE FUNCTION loadgate.today_in(feed bigint, moment timestamptz) RETURNS date LANGUAGE sql STABLE AS $$
    SELECT (coalesce(moment, loadgate.clock()) AT TIME ZONE time_zone)::date FROM loadgate.calendar_at(feed, moment)
$$;
