SELECT name AS "name!", labels AS "labels!", value AS "value!" FROM (
    SELECT 'loadgate_audit_events' AS name, '{}'::text[] AS labels, seq::float8 AS value FROM loadgate.audit_head
    UNION ALL
    SELECT 'loadgate_open_reviews', ARRAY['feed', name],
           (SELECT count(*) FROM loadgate.reviews WHERE feed_id = feed.id AND loadgate.is_open(state))
    FROM loadgate.feeds feed
    UNION ALL
    SELECT 'loadgate_last_arrival_timestamp_seconds', ARRAY['feed', name], date_part('epoch', received_at)
    FROM loadgate.feeds feed,
    loadgate.last_arrival_at(feed.id) received_at WHERE received_at IS NOT NULL
    UNION ALL
    SELECT 'loadgate_alert_causes', ARRAY['feed', feed, 'kind', kind], sum(count) FROM loadgate.alerts
    WHERE ended_at IS NULL GROUP BY 2
    UNION ALL
    SELECT 'loadgate_waiting_messages', ARRAY['channel', name],
           (SELECT count(*) FROM loadgate.outbox WHERE channel = name)
    FROM loadgate.channels
    UNION ALL
    SELECT 'loadgate_publish_behind_seconds', ARRAY['name', name, 'feed', feed],
           coalesce((SELECT date_part('epoch', loadgate.clock() - min(at)) FROM loadgate.unpublished(copy)), 0)
    FROM loadgate.publications copy WHERE name <> location AND seen_at > now() - interval '7 days'
) gauges
