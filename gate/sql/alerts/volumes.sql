SELECT feed.name AS feed, array_agg(load.id::text ORDER BY load.id) AS "loads!",
       (array_agg(format('%s, %s, load %s. %s', vendor, business_date, load.id, unusual.message)
           ORDER BY load.id DESC))[1] AS "latest!"
FROM loadgate.unusual_volumes unusual JOIN loadgate.loads load ON load.id = load_id
JOIN loadgate.feeds feed ON feed.id = feed_id
WHERE (loadgate.is_pending(status) OR (loadgate.counts(status) AND NOT is_seen))
  AND NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = load.id)
GROUP BY 1
