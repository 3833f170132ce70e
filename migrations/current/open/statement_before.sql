-- The nearest earlier day on which a load that counts states an account's balance, or else `day` itself.
CREATE OR REPLACE FUNCTION loadgate.statement_before(feed bigint, account text, currency text, day date, moment timestamptz)
RETURNS TABLE (business_date date) LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT business_date FROM loadgate.loads
                     WHERE (feed_id, vendor_key) = (feed, account) AND business_date < day
                       AND closing -> currency IS NOT NULL AND loadgate.counts_at(id, status, moment)
                     ORDER BY 1 DESC LIMIT 1), day) OFFSET 0
$$;
