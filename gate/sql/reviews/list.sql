-- Open reviews oldest first, and any other list newest first.
WITH chosen AS NOT MATERIALIZED (
    SELECT id FROM loadgate.reviews review
    WHERE ($1::text IS NULL OR state = $1)
      AND ($4::text[] IS NULL OR feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE name = ANY ($4))))
      AND ($5::text IS NULL OR EXISTS (SELECT FROM loadgate.loads
                                       WHERE (review_id = review.id OR id = review.load_id) AND vendor_key = $5))
      AND ($6::integer IS NULL OR opened_at <= (SELECT loadgate.clock()) - make_interval(days => $6))
)
(SELECT id AS "id!" FROM chosen WHERE loadgate.is_open($1) AND id > coalesce($2::bigint, 0) ORDER BY id LIMIT $3)
UNION ALL
(SELECT id FROM chosen WHERE loadgate.is_open($1) IS NOT TRUE AND ($2 IS NULL OR id < $2) ORDER BY id DESC LIMIT $3)
