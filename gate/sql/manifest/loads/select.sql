SELECT load.slot_id,
       to_jsonb(load) || jsonb_build_object(
           'feed', feed.name, 'filename', arrival.filename, 'received_at', arrival.received_at,
           'supersedes', CASE WHEN NOT loadgate.is_pending(load.status) THEN load.supersedes ELSE array(
               SELECT unnest(load.supersedes)
               UNION SELECT old_id FROM loadgate.displacements WHERE new_id = load.id AND is_elsewhere ORDER BY 1) END,
           'unusual_volume', coalesce(load.unusual_volume,
                                      (SELECT message FROM loadgate.volume_notes WHERE load_id = load.id)),
           'is_overtaken', loadgate.is_overtaken(load.status, load.review_id, load.superseded_by),
           'is_bystander', loadgate.stood_by(load),
           'key_sharers', coalesce(load.key_sharers, '{}'),
           'without_lines', array(
               SELECT (line ->> 1)::integer FROM loadgate.loads rest, jsonb_array_elements(rest.left_out_lines) line
               WHERE load.superseded_by IS NOT NULL AND (rest.reading_id, rest.slot_id) = (load.reading_id, load.slot_id)
                 AND rest.carried_from >= load.id
                 AND EXISTS (SELECT FROM loadgate.loads WHERE (reading_id, slot_id) = (load.reading_id, load.slot_id)
                                                          AND carried_from >= load.id AND loadgate.counts(status))
               ORDER BY 1),
           'left_out_by', (SELECT max(arrival_id) FROM loadgate.open_gaps(NULL) WHERE load_id = load.id),
           'confirmation', (SELECT jsonb_build_object('user', name, 'comment', comment, 'at', at)
                            FROM loadgate.confirmations JOIN loadgate.users ON users.id = user_id
                            WHERE load_id = load.id),
           'review_id', coalesce(load.review_id, original.review_id),
           'withdrawal_id', (SELECT id FROM loadgate.reviews WHERE load_id = load.id AND state IN ('OPEN', 'APPROVED')),
           'acknowledgement', (SELECT jsonb_build_object('user', name, 'comment', comment, 'at', at)
                               FROM loadgate.acknowledgements JOIN loadgate.users ON users.id = user_id
                               WHERE load_id = load.id)),
       array(SELECT to_jsonb(live) FROM loadgate.loads live
             WHERE NOT loadgate.counts(load.status) AND live.slot_id = load.slot_id AND loadgate.may_count(live.status))
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
LEFT JOIN loadgate.loads original ON original.id = load.duplicate_of
WHERE
