SELECT after ->> 'excuse_id' AS id, jsonb_build_object(
    'feed', min(feed), 'vendor_key', min(vendor_key), 'first_day', min(after ->> 'from'),
    'last_day', min(after ->> 'to'),
    'author', (array_agg(actor ORDER BY seq))[1], 'comment', (array_agg(after -> 'comment' ORDER BY seq))[1],
    'revoked', count(*) > 1) AS state
FROM event WHERE action IN ('delivery_excused', 'vendor_retired', 'excuse_revoked') GROUP BY 1
