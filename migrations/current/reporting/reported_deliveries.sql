-- A view runs a function with its reader's rights, so these have their own.
CREATE OR REPLACE FUNCTION loadgate.reported_days(feed bigint) RETURNS SETOF date
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off ROWS 10 AS $$
    SELECT first_day + step FROM loadgate.known_days(feed), generate_series(0, last_day - first_day) step
$$;

CREATE OR REPLACE FUNCTION loadgate.reported_deliveries(feed bigint, day date) RETURNS SETOF loadgate.delivery
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp ROWS 10 AS $$
    SELECT * FROM loadgate.fresh_deliveries(feed, day, day, NULL)
$$;
