SELECT waiver.id::text, to_jsonb(waiver) || jsonb_build_object('feed', feed.name, 'author', users.name,
    'ended', ended_at IS NOT NULL) AS state
FROM loadgate.waivers waiver JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = granted_by
