CREATE OR REPLACE FUNCTION loadgate.reported_balances()
RETURNS TABLE (feed text, vendor text, currency text, business_date date, load_id bigint, opening numeric,
               closing numeric, previous_closing numeric, state text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT feed.name, vendor, currency, business_date, load_id, opening, closing, previous_closing, state
    FROM loadgate.feeds feed, loadgate.chain(feed.id, '-infinity', 'infinity', NULL)
$$;
