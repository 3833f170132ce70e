SELECT load.slot_id,
       to_jsonb(load) || jsonb_build_object(
           'feed', feed.name, 'filename', arrival.filename, 'received_at', arrival.received_at,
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
