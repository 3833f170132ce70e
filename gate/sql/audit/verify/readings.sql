SELECT array_agg(load.id) AS "loads!" FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
WHERE ($1::text IS NULL OR feed.name = $1) AND coalesce(business_date, (received_at AT TIME ZONE 'UTC')::date)
      BETWEEN coalesce($2::date, '-infinity') AND coalesce($3::date, 'infinity')
GROUP BY reading_id ORDER BY reading_id
