-- Days that are proven to have no rows, each with the arrival that proves it: the balances follow on across them, or a
-- growing file that counts covers them and has none.
CREATE OR REPLACE FUNCTION loadgate.quiet_days(feed bigint, first_day date, last_day date, moment timestamptz)
RETURNS TABLE (vendor_key text, day date, arrival_id bigint) LANGUAGE sql STABLE AS $$
    SELECT vendor_key, day, min(arrival_id) FROM (
        SELECT vendor_key, since + step AS day, min(arrival_id) AS arrival_id
        FROM (SELECT vendor_key, business_date, greatest(previous_date + 1, $2) AS since,
                     (SELECT arrival_id FROM loadgate.loads WHERE id = load_id),
                     answer_id IS NOT NULL OR state <> 'BREAK'
                         AND NOT loadgate.is_swept(feed, vendor_key, currency, previous_date, moment)
                         AND NOT loadgate.is_swept(feed, vendor_key, currency, business_date, moment) AS proves
              FROM loadgate.chain(feed, $2, $3, moment) WHERE business_date - previous_date > 1 OFFSET 0) link,
             generate_series(0, least(business_date - 1, $3) - since) step
        GROUP BY 1, 2 HAVING bool_and(proves)
        UNION ALL
        SELECT vendor.vendor_key, day, (SELECT arrival_id FROM loadgate.readings WHERE id = reading_id)
        FROM loadgate.calendar_at(feed, moment), loadgate.expected_vendors(feed, moment) vendor,
             generate_series(0, $3 - $2) step, LATERAL (SELECT $2 + step AS day) dated, LATERAL (
            SELECT reading_id FROM loadgate.spans span
            WHERE NOT EXISTS (SELECT FROM loadgate.sent_loads
                              WHERE (feed_id, vendor_key, business_date) = (feed, vendor.vendor_key, day)
                                AND loadgate.may_count(loadgate.status_at(id, status, moment)))
              AND (span.feed_id, span.vendor_key) = (feed, vendor.vendor_key) AND span.last_day BETWEEN day AND day + 366
              AND day >= CASE WHEN covers_month THEN loadgate.period_start('monthly', span.first_day) ELSE span.first_day END
              AND (SELECT bool_or(loadgate.counts_at(id, status, moment))
                          AND NOT bool_or((vendor_key, business_date) = (vendor.vendor_key, day))
                   FROM loadgate.loads WHERE reading_id = span.reading_id)
            ORDER BY span.last_day LIMIT 1) covering
        WHERE EXISTS (SELECT FROM loadgate.spans WHERE feed_id = feed)) proof
    GROUP BY 1, 2
$$;
