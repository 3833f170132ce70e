SELECT feed.name, to_jsonb(delivery) || jsonb_build_object('is_reliable', doubts = '{}') AS "delivery!: Json<Delivery>"
FROM loadgate.feeds feed, loadgate.deliveries(feed.id, $2, $3, $4) delivery WHERE loadgate.is_among(feed.name, $1)
