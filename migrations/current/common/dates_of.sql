CREATE OR REPLACE FUNCTION loadgate.dates_of(first_day date, last_day date, dates date[]) RETURNS date[] IMMUTABLE PARALLEL SAFE
    RETURN coalesce(dates, array(SELECT first_day + step FROM generate_series(0, last_day - first_day) step));
