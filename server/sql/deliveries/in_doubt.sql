SELECT feed.name, to_jsonb(delivery) AS "delivery!: Json<Delivery>"
FROM loadgate.feeds feed, loadgate.deliveries(feed.id, $2, $3, NULL) delivery
WHERE (cardinality($1::text[]) = 0 OR feed.name = ANY ($1)) AND doubts <> '{}'
