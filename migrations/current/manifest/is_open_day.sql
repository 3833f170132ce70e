-- Whether a day may still gain rows without a review.
CREATE OR REPLACE FUNCTION loadgate.is_open_day(day date, latest_counted date, open_days integer) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN open_days IS NOT NULL AND coalesce(day >= latest_counted - open_days, true);
