-- The median of the vendor's last eight days that have rows, without signs. Null if it has had none.
CREATE OR REPLACE FUNCTION loadgate.usual_day(feed bigint, vendor text) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_object_agg(key, loadgate.canonical(usual)) FROM (
        SELECT key, percentile_disc(0.5) WITHIN GROUP (ORDER BY amount DESC) AS usual FROM (
            SELECT key, sum(abs(value::numeric)) AS amount FROM (
                SELECT business_date, array_agg(totals) AS totals FROM loadgate.sent_loads
                WHERE (feed_id, vendor_key) = (feed, $2) AND loadgate.counts(status) AND row_count > 0
                GROUP BY 1 ORDER BY 1 DESC LIMIT 8) latest, unnest(totals) one, jsonb_each_text(one)
            GROUP BY business_date, key) days
        GROUP BY key) medians
$$;
