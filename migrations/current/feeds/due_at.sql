-- On the execution date. A time that the clocks skip is due when they have moved on; one that they repeat, the second time.
-- In PL/pgSQL the plan is kept from one day to the next.
CREATE OR REPLACE FUNCTION loadgate.due_at(calendar loadgate.calendars, day date) RETURNS timestamptz
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT (coalesce(max(run), day) + calendar.due_by) AT TIME ZONE calendar.time_zone FROM (
        SELECT day + later AS run FROM generate_series(1, 7 * (calendar.lag_days + cardinality(calendar.holidays))) later
        WHERE loadgate.expects(calendar, day + later) LIMIT calendar.lag_days) runs);
END $$;
