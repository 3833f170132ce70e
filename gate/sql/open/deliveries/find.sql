SELECT feed.name, vendor AS "vendor!", business_date AS "business_date!", state AS "state!: Sql<DeliveryState>",
       due_at AS "due_at!", arrival_id, open_quarantines AS "open_quarantines!",
       doubts AS "doubts!: Sql<Vec<OpenKind>>", open_reviews AS "open_reviews!", unusual_loads AS "unusual_loads!",
       left_out AS "left_out!", is_open AS "is_open!", follows_on AS "follows_on!", is_quiet AS "is_quiet!"
FROM loadgate.feeds feed, loadgate.deliveries(feed.id, $2, $3, $4)
WHERE loadgate.is_among(feed.name, $1) 
