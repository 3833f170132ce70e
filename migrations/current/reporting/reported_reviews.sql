-- How many open reviews would change each day. A view runs a function with its reader's rights, so this has its own.
CREATE OR REPLACE FUNCTION loadgate.reported_reviews()
RETURNS TABLE (feed_id bigint, vendor_key text, business_date date, open_reviews bigint)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off ROWS 10 AS $$
    SELECT feed.id, vendor_key, day, count(DISTINCT review_id)
    FROM (SELECT DISTINCT feed_id AS id FROM loadgate.reviews WHERE loadgate.is_open(state)) feed,
         loadgate.reviewed_days(feed.id, '-infinity', 'infinity', NULL)
    GROUP BY 1, 2, 3
$$;
