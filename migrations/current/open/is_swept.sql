-- The account's latest entries up to that day left its balance where it was. So would those of a day that is missing.
CREATE OR REPLACE FUNCTION loadgate.is_swept(feed bigint, vendor text, currency text, day date, moment timestamptz)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT sum((totals ->> $3)::numeric) = 0 FROM loadgate.sent_loads
        WHERE (feed_id, vendor_key) = (feed, $2) AND business_date <= day AND totals -> $3 IS NOT NULL AND row_count > 0
          AND loadgate.counts_at(id, status, moment)
        GROUP BY business_date ORDER BY business_date DESC LIMIT 1), false)
$$;
