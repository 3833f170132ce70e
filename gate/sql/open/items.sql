WITH waiting AS MATERIALIZED (
    SELECT review.id, review.feed_id, marks FROM loadgate.reviews review JOIN loadgate.answers answer ON answer.id = answer_id
    WHERE loadgate.is_open(state)
)
SELECT to_jsonb(item) || jsonb_build_object(
    'id', listed.id, 'feed', feed.name, 'money', coalesce((item).money, '{}'),
    'review_id', coalesce((item).review_id, (SELECT id FROM waiting WHERE feed_id = feed.id AND marks && (item).marks LIMIT 1))
) AS "item!: Json<OpenItem>"
FROM loadgate.feeds feed, loadgate.listed_items(feed.id, $2, $3, $4, $5) listed
WHERE loadgate.is_among(feed.name, $1) AND ($6 OR (item).answer_id IS NULL)
