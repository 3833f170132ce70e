WITH retries AS (
    -- A snapshot that has not grown is no retry, unless its name says so too.
    SELECT max(duplicate_of) AS original, CASE WHEN max(pattern) IS NOT NULL THEN filename END AS name
    FROM loadgate.arrivals arrival JOIN loadgate.loads ON arrival_id = arrival.id
    -- With no upper bound, Postgres expects a third of all arrivals, and reads every load.
    WHERE received_at > (SELECT loadgate.clock()) - interval '24 hours' AND received_at <= (SELECT loadgate.clock())
      AND origin <> 'backfill'
    GROUP BY arrival.id HAVING bool_and(loadgate.is_retry(status))
)
SELECT feed.name AS feed, sum(times)::bigint AS "count!", array_agg(load.id::text ORDER BY load.id) AS "loads!",
       array_agg(vendor || '''s ' || business_date ORDER BY load.id) AS "slots!"
FROM (SELECT original, count(*) AS times FROM retries GROUP BY original, name HAVING count(*) >= $1) storm
JOIN loadgate.loads load ON load.id = original JOIN loadgate.feeds feed ON feed.id = feed_id GROUP BY 1
