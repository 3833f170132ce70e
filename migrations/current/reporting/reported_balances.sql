-- A view runs a function with its reader's rights, so this has its own.
CREATE OR REPLACE FUNCTION loadgate.reported_balances(feed bigint, day date) RETURNS SETOF loadgate.link
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off ROWS 1 AS $$
    SELECT * FROM loadgate.chain(feed, day, day, NULL) WHERE business_date = day
$$;
