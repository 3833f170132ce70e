SELECT excuse.id::text, to_jsonb(excuse) || jsonb_build_object('feed', feed.name, 'author', users.name,
    'revoked', revoked_at IS NOT NULL) AS state
FROM loadgate.excuses excuse JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = given_by
