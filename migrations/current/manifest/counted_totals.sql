-- Currency to amount, for a feed's business dates. In canonical form, as the trail has it.
CREATE OR REPLACE FUNCTION loadgate.counted_totals(feed bigint, first_day date, last_day date) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_object_agg(currency, loadgate.canonical(amount)), '{}') FROM (
        SELECT key AS currency, sum(value::numeric) AS amount FROM loadgate.loads, jsonb_each_text(totals)
        WHERE feed_id = feed AND status = 'ACCEPTED' AND business_date BETWEEN first_day AND last_day GROUP BY key) sums
$$;
