-- Whose a file is that does not say, if the feed expects just one vendor.
CREATE OR REPLACE FUNCTION loadgate.sole_vendor(feed bigint, moment timestamptz) RETURNS TABLE (vendor text, vendor_key text)
LANGUAGE sql STABLE ROWS 1 AS $$
    SELECT min(vendor), min(vendor_key) FROM loadgate.expected_vendors(feed, moment) HAVING count(*) = 1
$$;
