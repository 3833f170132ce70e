SELECT to_jsonb(look) || jsonb_build_object(
    'is_watched', expires_at > now(), 'is_failing', error_at IS NOT DISTINCT FROM looked_at,
    'last_arrival_id', arrival.id, 'last_filename', filename, 'last_received_at', received_at
) AS "state!: Json<InboxState>"
FROM loadgate.inbox_looks look
LEFT JOIN loadgate.arrivals arrival
    ON arrival.id = (SELECT max(arrival_id) FROM loadgate.inbox_files WHERE (feed, source) = (look.feed, look.source))
ORDER BY feed, source, machine
