-- All that have a load, expected or not. It steps through the index, since there may be millions of loads.
CREATE OR REPLACE FUNCTION loadgate.vendors_of(feed bigint) RETURNS TABLE (vendor_key text) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE step (vendor_key) AS (
        SELECT min(vendor_key) FROM loadgate.loads WHERE feed_id = feed
        UNION ALL
        SELECT (SELECT min(vendor_key) FROM loadgate.loads WHERE feed_id = feed AND vendor_key > step.vendor_key)
        FROM step WHERE vendor_key IS NOT NULL
    )
    SELECT vendor_key FROM step WHERE vendor_key IS NOT NULL
$$;
