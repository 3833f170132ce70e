-- A view runs a function with its reader's rights, so this has its own.
CREATE OR REPLACE FUNCTION loadgate.reported_deliveries()
RETURNS TABLE (feed text, vendor text, business_date date, state text, due_at timestamptz, arrival_id bigint,
               is_reliable boolean, doubts text[], is_open boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT feed.name, vendor, business_date, state, due_at, arrival_id, doubts = '{}', doubts, is_open
    FROM loadgate.feeds feed, loadgate.known_days(feed.id), loadgate.deliveries(feed.id, first_day, last_day, NULL)
$$;
