SELECT id::text, to_jsonb(review) || jsonb_build_object(
    'feed', (SELECT name FROM loadgate.feeds WHERE id = feed_id),
    'against', CASE WHEN state <> 'LAPSED' THEN against END,
    'comments', (SELECT jsonb_agg(jsonb_build_array(name, comment) ORDER BY said.id)
                 FROM loadgate.review_comments said JOIN loadgate.users ON users.id = user_id
                 WHERE review_id = review.id),
    'makers', array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name),
    'decisions', (SELECT jsonb_agg(jsonb_build_array(name, action, version, comment, decided_at, terms)
        ORDER BY decision.id)
                  FROM loadgate.review_decisions decision JOIN loadgate.users ON users.id = user_id
                  WHERE review_id = review.id)) AS state
FROM loadgate.reviews review
