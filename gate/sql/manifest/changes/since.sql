SELECT change.at, load.id AS load_id, filename, event.feed AS "feed!", vendor AS "vendor!",
       business_date AS "business_date!",
       totals AS "totals: Json<Totals>", CASE WHEN counts THEN $4 ELSE status END AS "status!: Sql<Status>",
       actor, event.review_id AS "review_id!: Sql<Option<ReviewId>>", count(*) OVER () AS "total_count!"
FROM loadgate.count_changes change
JOIN loadgate.loads load ON load.id = change.load_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id,
LATERAL (SELECT feed, actor, review_id FROM loadgate.audit_events
         WHERE load_id = load.id AND at = change.at AND starts_with(action, 'load_') LIMIT 1) event
WHERE change.at > $2 AND business_date <= $1
  AND loadgate.is_among(event.feed, $5) ORDER BY business_date DESC, position LIMIT $3
