WITH events AS (
    INSERT INTO loadgate.audit_events SELECT * FROM jsonb_populate_recordset(NULL::loadgate.audit_events, $1)
), changes AS (
    INSERT INTO loadgate.count_changes (load_id, counts, at)
    SELECT load_id, counts, $2 FROM unnest($3::bigint[], $4::boolean[]) AS change (load_id, counts)
    RETURNING position, load_id, counts
), messages AS (
    INSERT INTO loadgate.outbox (channel, kind, data, at)
    SELECT channel.name, 'counts.changed', data, $2 FROM loadgate.channels channel, (
        SELECT feed.name AS feed, jsonb_build_object(
            'feed', feed.name, 'after', min(position) - 1, 'count', count(*),
            'first_date', min(business_date), 'last_date', max(business_date),
            'changes', (array_agg(jsonb_build_object('load_id', load_id, 'counts', counts, 'vendor', vendor,
                                                     'business_date', business_date) ORDER BY position))[:100]) AS data
        FROM changes JOIN loadgate.loads load ON load.id = load_id JOIN loadgate.feeds feed ON feed.id = feed_id
        GROUP BY feed.name) message
    WHERE 'counts' = ANY (topics) AND loadgate.is_among(feed, feeds)
)
UPDATE loadgate.audit_head SET seq = $5, hash = $6, at = $2
