-- The later arrival by which all days that a quarantined file is known to be of have come to count.
CREATE OR REPLACE FUNCTION loadgate.settled_by(quarantine bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN bool_and(resend IS NOT NULL) THEN max(resend) END
    FROM loadgate.quarantines held, LATERAL (
        SELECT vendor_key, day FROM loadgate.quarantined_days WHERE load_id = quarantine
        UNION SELECT held.vendor_key, held.business_date WHERE held.business_date IS NOT NULL) its,
    LATERAL (SELECT max(arrival_id) AS resend FROM loadgate.sent_loads
             WHERE feed_id = held.feed_id AND arrival_id > held.arrival_id AND loadgate.counts(status)
               AND vendor_key = coalesce(its.vendor_key, (SELECT min(vendor_key) FROM loadgate.expected_vendors(held.feed_id, NULL)
                                                          HAVING count(*) = 1))
               AND business_date >= day AND first_row_date <= day
               AND day = ANY (loadgate.dates_of(first_row_date, business_date, row_dates))) later
    WHERE held.load_id = quarantine
$$;
