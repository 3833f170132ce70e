-- Each account's latest balance, and the latest run of loads that follow on. Those with open breaks come first.
SELECT feed.name AS feed, (array_agg(vendor ORDER BY place DESC))[1] AS "vendor!", currency AS "currency!",
       max(business_date) AS "date!", (array_agg(closing ORDER BY place DESC))[1]::text AS "closing!",
       (array_agg(first_row_date ORDER BY place DESC) FILTER (WHERE state <> 'FOLLOWS'))[1] AS "proven_from!",
       count(*) FILTER (WHERE state = 'BREAK') AS "open_breaks!"
FROM loadgate.feeds feed, loadgate.chain(feed.id, '-infinity', 'infinity', NULL)
WHERE ($1::text IS NULL OR feed.name = $1) AND loadgate.is_among(feed.name, $2)
GROUP BY feed.name, vendor_key, currency ORDER BY bool_or(state = 'BREAK') DESC, feed.name, vendor_key, currency
