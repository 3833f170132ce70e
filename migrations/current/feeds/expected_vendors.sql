-- Those that the feed lists, or else each that it has seen, with the first day that each owes.
CREATE OR REPLACE FUNCTION loadgate.expected_vendors(feed bigint, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, first_day date) LANGUAGE sql STABLE AS $$
    -- It steps through the index from vendor to vendor, since a feed can have millions of loads.
    WITH RECURSIVE step (vendor, vendor_key, business_date) AS (
        SELECT NULL::text, '', NULL::date
        UNION ALL
        SELECT next.* FROM step, LATERAL (
            SELECT vendor, vendor_key, business_date FROM loadgate.sent_loads
            WHERE feed_id = feed AND vendor_key > step.vendor_key
              AND (loadgate.status_at(id, status, moment) NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY')
                   OR (reason = 'KEY_MISSING' AND loadgate.status_at(id, status, moment) IS NOT NULL))
              AND NOT loadgate.is_overtaken(loadgate.status_at(id, status, moment), review_id, superseded_by)
            ORDER BY vendor_key, business_date LIMIT 1) next
    ), seen AS (
        -- A vendor whose every file was taken out again was a stray.
        SELECT * FROM step WHERE vendor IS NOT NULL AND (
            SELECT true FROM loadgate.sent_loads WHERE (feed_id, vendor_key) = (feed, step.vendor_key)
              AND (loadgate.may_count(loadgate.status_at(id, status, moment))
                   OR reason = 'KEY_MISSING' AND loadgate.status_at(id, status, moment) IS NOT NULL)
            ORDER BY business_date DESC LIMIT 1)
    ), listed AS (
        SELECT * FROM loadgate.listed_vendors WHERE feed_id = feed AND version = (SELECT loadgate.version_at(feed, moment))
    )
    SELECT listed.vendor, vendor_key, least(since, business_date) FROM listed LEFT JOIN seen USING (vendor_key)
    UNION ALL
    SELECT * FROM seen WHERE NOT EXISTS (TABLE listed)
$$;
