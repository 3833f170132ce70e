SELECT period.id::text, to_jsonb(period) || jsonb_build_object(
    'feed', feed.name, 'author', users.name, 'reopened', reopened_at IS NOT NULL, 'restatements',
    (SELECT jsonb_agg(jsonb_build_array(review_id, totals) ORDER BY review_id) FROM loadgate.restatements
        WHERE period_id = period.id)) AS state
FROM loadgate.periods period JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = closed_by
