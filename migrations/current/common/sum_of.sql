-- Several totals as one, by currency.
CREATE OR REPLACE FUNCTION loadgate.sum_of(totals jsonb[]) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(jsonb_object_agg(key, loadgate.canonical(amount)), '{}')
    FROM (SELECT key, sum(value::numeric) AS amount FROM unnest(totals) one, jsonb_each_text(one) GROUP BY key) sums
$$;
