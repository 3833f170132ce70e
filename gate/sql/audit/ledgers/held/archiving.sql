SELECT archiving.id::text, to_jsonb(archiving) || jsonb_build_object('feed', feed.name) AS state
FROM loadgate.archivings archiving JOIN loadgate.feeds feed ON feed.id = feed_id
