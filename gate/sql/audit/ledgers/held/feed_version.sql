SELECT feed.name || ', version ' || text.version AS id, to_jsonb(text)
    || jsonb_build_object('author', users.name, 'expects', loadgate.expectations(feed_id, text.version),
                          'ended', (SELECT sentence FROM loadgate.ended_items
                                    WHERE (feed_id, version) = (text.feed_id, text.version))) AS state
FROM loadgate.feed_versions text JOIN loadgate.feeds feed ON feed.id = feed_id
JOIN loadgate.users ON users.id = applied_by
