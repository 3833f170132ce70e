-- Behind a function, so that PostgreSQL does not spend longer on compiling a query than it takes.
CREATE OR REPLACE FUNCTION loadgate.reported_totals(feed bigint, day date) RETURNS SETOF loadgate.kept_totals
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off ROWS 10 AS $$
    SELECT * FROM loadgate.fresh_totals WHERE feed_id = feed AND business_date = day
$$;
