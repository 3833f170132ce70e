-- The quarantines that nobody has acknowledged or had read again, on each day that they may be of. `vendor_key` is null
-- where the file may be any vendor's. One whose days are not known may be of the day on which it came, or the seven before.
CREATE OR REPLACE FUNCTION loadgate.quarantined_on(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor text, vendor_key text, day date, arrival_id bigint, is_certain boolean) LANGUAGE sql STABLE AS $$
    WITH sole AS (
        SELECT min(vendor) AS vendor, min(vendor_key) AS key FROM loadgate.expected_vendors(feed, moment)
        HAVING count(*) = 1
    ), filed AS (
        SELECT * FROM loadgate.quarantines
        WHERE feed_id = feed AND coalesce(business_date, received_on) BETWEEN first_day AND last_day + 7
    ), possible AS (
        SELECT load_id, vendor, vendor_key, day, true AS is_certain FROM loadgate.quarantined_days
        WHERE feed_id = feed AND day BETWEEN first_day AND last_day
        UNION ALL
        SELECT load_id, vendor, vendor_key, business_date, true FROM filed
        WHERE business_date <= last_day AND (vendor_key IS NOT NULL OR NOT EXISTS (
            SELECT FROM loadgate.quarantined_days WHERE load_id = filed.load_id AND day = business_date))
        UNION ALL
        SELECT load_id, vendor, vendor_key, received_on - back, false FROM filed, generate_series(0, 7) back
        WHERE business_date IS NULL AND NOT has_no_other_days AND received_on - back BETWEEN first_day AND last_day
    )
    SELECT min(coalesce(possible.vendor, (SELECT vendor FROM sole))),
           coalesce(possible.vendor_key, (SELECT key FROM sole)), day, arrival_id, bool_or(is_certain)
    FROM possible JOIN loadgate.quarantines held USING (load_id)
    WHERE (moment IS NULL OR loadgate.past_status(load_id, moment) IS NOT NULL)
      AND NOT EXISTS (SELECT FROM loadgate.acknowledgements
                      WHERE load_id = held.load_id AND (moment IS NULL OR at <= moment))
      AND NOT EXISTS (SELECT FROM loadgate.readings
                      WHERE arrival_id = held.arrival_id AND id > held.reading_id AND reopening_comment IS NOT NULL
                        AND (moment IS NULL OR read_at <= moment))
    GROUP BY 2, 3, 4
$$;
