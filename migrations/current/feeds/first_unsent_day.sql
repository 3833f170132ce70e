-- Where files bring the rows of earlier days: the first that the file of this day may bring. It is the one after the
-- latest that the vendor's last delivery had, and at most 14 days back.
CREATE OR REPLACE FUNCTION loadgate.first_unsent_day(feed bigint, vendor text, day date, moment timestamptz)
RETURNS date LANGUAGE sql STABLE AS $$
    SELECT greatest(min(latest) + 1, day - 14) FROM (
        SELECT coalesce((SELECT max(own) FROM unnest(row_dates) own WHERE own < business_date), business_date) AS latest
        FROM loadgate.sent_loads
        WHERE (feed_id, vendor_key) = (feed, $2) AND business_date BETWEEN day - 14 AND day - 1 AND row_count > 0
          AND loadgate.counts_at(id, status, moment)
        ORDER BY business_date DESC FETCH FIRST ROW WITH TIES) last
    HAVING count(*) > 0
$$;
