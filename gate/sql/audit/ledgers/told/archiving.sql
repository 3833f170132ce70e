SELECT after ->> 'archiving_id' AS id, jsonb_build_object(
    'feed', min(feed), 'archived_at', min(after ->> 'archived_at')::timestamptz,
    'restored_at', min(after ->> 'restored_at')::timestamptz) AS state
FROM event WHERE action IN ('feed_archived', 'feed_unarchived') GROUP BY 1
