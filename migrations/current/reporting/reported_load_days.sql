-- The days on which a feed has loads. A query's dates apply to these, so it pays only for the days that it asks for.
CREATE OR REPLACE FUNCTION loadgate.reported_load_days(feed bigint) RETURNS SETOF date
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp ROWS 10 AS $$
    WITH RECURSIVE step (day) AS (
        SELECT min(business_date) FROM loadgate.loads
        UNION ALL
        SELECT (SELECT min(business_date) FROM loadgate.loads WHERE business_date > day) FROM step WHERE day IS NOT NULL
    )
    SELECT day FROM step WHERE EXISTS (SELECT FROM loadgate.loads WHERE (business_date, feed_id) = (day, feed))
$$;
