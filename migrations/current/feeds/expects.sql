CREATE OR REPLACE FUNCTION loadgate.expects(calendar loadgate.calendars, day date) RETURNS boolean LANGUAGE sql IMMUTABLE
    RETURN date_part('isodow', day)::integer = ANY (calendar.weekdays) AND day <> ALL (calendar.holidays);
