-- On the execution date. A time that the clocks skip is due when they have moved on; one that they repeat, the second time.
CREATE OR REPLACE FUNCTION loadgate.due_at(calendar loadgate.calendars, day date) RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT (coalesce(max(run), day) + calendar.due_by) AT TIME ZONE calendar.time_zone FROM (
        SELECT day + later AS run FROM generate_series(1, 7 * (calendar.lag_days + cardinality(calendar.holidays))) later
        WHERE loadgate.expects(calendar, day + later) LIMIT calendar.lag_days) runs
$$;
