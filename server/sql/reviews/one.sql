SELECT feed.name AS feed, kind AS "kind: Sql<ReviewKind>", state AS "state: Sql<ReviewState>", review.version,
       opened_at,
       against, load_id, period_id, reason,
       (SELECT max(bearer_id) FROM loadgate.review_rivals WHERE review_id = review.id) AS rival,
       array(SELECT jsonb_build_object('user', author.name, 'comment', comment, 'at', at)
             FROM loadgate.review_comments said JOIN loadgate.users author ON author.id = said.user_id
             WHERE review_id = review.id ORDER BY said.id) AS "comments!: Vec<Json<Comment>>",
       array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name) AS "makers!"
FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = review.feed_id
WHERE review.id = $1
