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
           'left_out_by', CASE WHEN gap.answer_id IS NULL THEN gap.arrival_id END,
           'confirmation', loadgate.comment_of(gap.answer_id),
           'review_id', coalesce(load.review_id, original.review_id),
           'rejection', CASE WHEN 'REJECTED' IN (load.status, original.status) THEN (
               SELECT jsonb_build_object('user', name, 'comment', comment, 'at', decided_at)
               FROM loadgate.review_decisions JOIN loadgate.users ON users.id = user_id
               WHERE review_id = coalesce(load.review_id, original.review_id) AND action = 'rejection' LIMIT 1) END,
           'withdrawal_id', (SELECT id FROM loadgate.reviews WHERE load_id = load.id AND state IN ('OPEN', 'APPROVED')),
           'acknowledgement', CASE WHEN loadgate.is_quarantined(load.status)
                                   THEN (SELECT loadgate.comment_of(id) FROM loadgate.answer_to('QUARANTINE ' || load.id, NULL))
                                   WHEN load.id IN (SELECT load_id FROM loadgate.volume_notes) OR load.unusual_volume IS NOT NULL
                                   THEN (SELECT loadgate.comment_of(id) FROM loadgate.answer_to('VOLUME ' || load.id, NULL)) END),
       array(SELECT to_jsonb(live) FROM loadgate.loads live
             WHERE NOT loadgate.counts(load.status) AND live.slot_id = load.slot_id AND loadgate.may_count(live.status))
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
LEFT JOIN loadgate.loads original ON original.id = load.duplicate_of
LEFT JOIN LATERAL (SELECT * FROM loadgate.standing_gaps(NULL)
                   WHERE loadgate.counts(load.status) AND slot_id = load.slot_id OFFSET 0) gap ON true
WHERE
