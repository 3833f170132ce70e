-- Quarantines of these days that have not been read again. Vendor or date is null where the file does not tell.
CREATE OR REPLACE FUNCTION loadgate.quarantines_of(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, business_date date, arrival_id bigint, received_at timestamptz, is_open boolean)
LANGUAGE sql STABLE AS $$
    WITH sole AS (SELECT min(vendor) AS vendor, min(vendor_key) AS key FROM loadgate.expected_vendors(feed, moment) HAVING count(*) = 1)
    SELECT coalesce(held.vendor, (SELECT vendor FROM sole)), coalesce(held.vendor_key, (SELECT key FROM sole)),
           held.business_date, load.arrival_id, (SELECT received_at FROM loadgate.arrivals WHERE id = load.arrival_id),
           NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = load.id AND (moment IS NULL OR at <= moment))
    FROM loadgate.quarantines held JOIN loadgate.loads load ON load.id = held.load_id
    -- A file that names no date may be of the day on which it came, or of the seven before.
    WHERE held.feed_id = feed AND coalesce(held.business_date, held.received_on) BETWEEN first_day AND last_day + 7
      AND (held.business_date IS NULL OR held.business_date <= last_day)
      AND loadgate.status_at(load.id, load.status, moment) IS NOT NULL
      AND NOT EXISTS (SELECT FROM loadgate.loads later WHERE later.arrival_id = load.arrival_id AND later.reading_id > load.reading_id
                                                         AND loadgate.status_at(later.id, later.status, moment) IS NOT NULL)
$$;
