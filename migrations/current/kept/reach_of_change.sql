-- The first day that may differ from what is kept, given the first whose premises have changed.
CREATE OR REPLACE FUNCTION loadgate.reach_of_change(kept loadgate.kept_feeds, changed date) RETURNS date
LANGUAGE sql STABLE AS $$
    WITH direct AS MATERIALIZED (
        -- A growing file proves days to be quiet, from the start of its month at most.
        SELECT least(changed, kept.due_from, min(first_row_date), min(business_date),
                     min((SELECT loadgate.period_start('monthly', min(first_day)) FROM loadgate.spans
                          WHERE reading_id = load.reading_id))) AS day
        FROM loadgate.loads load
        WHERE feed_id = kept.feed_id AND id = ANY (array(SELECT load_id FROM loadgate.count_changes WHERE position > kept.position))
    )
    -- A load can reorder its account's day before, and so change how that follows on from the one before it.
    SELECT least((TABLE direct), min(earlier.business_date))
    FROM direct, loadgate.accounts_of(kept.feed_id) account, LATERAL (
        SELECT DISTINCT business_date FROM loadgate.loads
        WHERE (feed_id, vendor_key) = (kept.feed_id, account.vendor_key) AND business_date < day AND closing -> currency IS NOT NULL
          AND loadgate.counts(status)
        ORDER BY 1 DESC LIMIT 2) earlier
    WHERE (SELECT true FROM loadgate.loads
           WHERE (feed_id, vendor_key) = (kept.feed_id, account.vendor_key) AND business_date >= day
             AND (closing -> currency IS NOT NULL OR totals -> currency IS NOT NULL) LIMIT 1)
$$;
