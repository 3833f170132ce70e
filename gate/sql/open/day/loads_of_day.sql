-- The loads that count on a day, and the retries of those that have counted.
WITH of_day AS MATERIALIZED (SELECT id, loadgate.status_at(id, status, $2) AS status FROM loadgate.loads WHERE business_date = $1)
SELECT feed.name AS feed, vendor AS "vendor!", loadgate.counts(of_day.status) AS "counts!", row_count, totals AS "totals: Sql<Totals>"
FROM of_day JOIN loadgate.loads load USING (id) JOIN loadgate.feeds feed ON feed.id = load.feed_id
WHERE loadgate.counts(of_day.status)
   OR loadgate.is_retry(of_day.status)
      AND (SELECT $2 IS NULL OR at <= $2 FROM loadgate.count_changes WHERE load_id = duplicate_of AND counts)
      -- The overlap that a vendor is expected to send is no retry.
      AND (pattern IS NULL
           OR NOT EXISTS (SELECT FROM loadgate.loads WHERE reading_id = load.reading_id AND NOT loadgate.is_retry(status)))
ORDER BY load.id
