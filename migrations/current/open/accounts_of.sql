-- The vendors and currencies that have had balances. It steps through the index, since there may be millions of loads.
CREATE OR REPLACE FUNCTION loadgate.accounts_of(feed bigint) RETURNS TABLE (vendor_key text, currency text)
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE step (vendor_key, currencies) AS (
        SELECT '', '[]'::jsonb
        UNION ALL
        SELECT next.* FROM step, LATERAL (
            SELECT vendor_key, loadgate.currencies_of(closing) FROM loadgate.loads
            WHERE closing IS NOT NULL AND feed_id = feed
              AND (vendor_key, loadgate.currencies_of(closing)) > (step.vendor_key, step.currencies)
            ORDER BY 1, 2 LIMIT 1) next
    )
    SELECT DISTINCT vendor_key, jsonb_array_elements_text(currencies) FROM step
$$;
