-- A date after today is a slip, or a booking ahead. It says nothing of the days before it.
CREATE OR REPLACE FUNCTION loadgate.latest_counted_date(feed bigint, vendor text, moment timestamptz) RETURNS date
LANGUAGE sql STABLE AS $$
    SELECT business_date FROM loadgate.sent_loads
    WHERE feed_id = feed AND vendor_key = $2 AND loadgate.counts_at(id, status, moment)
      AND business_date <= (SELECT loadgate.today_in(feed, moment))
    ORDER BY business_date DESC LIMIT 1
$$;
