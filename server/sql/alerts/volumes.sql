SELECT feed.name AS feed, array_agg(load.id::text ORDER BY load.id) AS "loads!",
       (array_agg(format('%s, %s, load %s. %s', vendor, business_date, load.id, unusual_volume)
           ORDER BY load.id DESC))[1] AS "latest!"
FROM loadgate.loads load JOIN loadgate.feeds feed ON feed.id = feed_id
WHERE unusual_volume IS NOT NULL AND (loadgate.is_pending(status) OR (loadgate.counts(status) AND review_id IS NULL))
  AND NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = load.id)
GROUP BY 1
