SELECT after ->> 'waiver_id' AS id, jsonb_build_object(
    'feed', min(feed), 'vendor_key', min(vendor_key), 'until', min(after ->> 'until'), 'ended', count(*) > 1,
    'author', (array_agg(actor ORDER BY seq))[1], 'comment', (array_agg(after -> 'comment' ORDER BY seq))[1]) AS state
FROM event WHERE starts_with(action, 'waiver_') GROUP BY 1
