-- Each account's latest balance, and the latest run of loads that follow on. Those with open breaks come first.
SELECT feed.name AS feed, latest.vendor AS "vendor!", account.currency AS "currency!", latest.business_date AS "date!",
       latest.closing::text AS "closing!", proven_from AS "proven_from!", open_breaks AS "open_breaks!"
FROM loadgate.feeds feed, loadgate.accounts_of(feed.id) account, LATERAL (
    SELECT * FROM loadgate.kept_balances WHERE (feed_id, vendor_key, currency) = (feed.id, account.vendor_key, account.currency)
    ORDER BY business_date DESC, place DESC LIMIT 1) latest, LATERAL (
    SELECT (array_agg(first_row_date ORDER BY business_date DESC, place DESC))[1] AS proven_from,
           count(*) FILTER (WHERE state = 'BREAK') AS open_breaks
    FROM loadgate.kept_balances
    WHERE (feed_id, vendor_key, currency) = (feed.id, account.vendor_key, account.currency) AND state <> 'FOLLOWS') run
WHERE ($1::text IS NULL OR feed.name = $1) AND loadgate.is_among(feed.name, $2)
ORDER BY open_breaks = 0, feed.name, account.vendor_key, account.currency
