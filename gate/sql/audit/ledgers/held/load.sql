SELECT load.id::text, to_jsonb(arrival) || to_jsonb(load) || jsonb_build_object(
    'lessons_sha256', encode(sha256(convert_to(array_to_string(lessons, E'\n'), 'UTF8')), 'hex'),
           'feed', feed.name, 'sender', sender.name, 'counted_from', began.at, 'counted_until', ceased.at,
    'quarantined_days', (SELECT jsonb_build_object('has_no_others', has_no_other_days, 'days', array(
                                    SELECT jsonb_build_array(vendor, vendor_key, day) FROM loadgate.quarantined_days
                                    WHERE (load_id, feed_id) = (load.id, load.feed_id) ORDER BY position))
                         FROM loadgate.quarantines WHERE load_id = load.id),
    'filed_under', (SELECT jsonb_build_object('vendor_key', vendor_key, 'business_date', business_date)
        FROM loadgate.quarantines
                    WHERE (load_id, feed_id, arrival_id, reading_id, reason, file_sha256, received_at, received_on)
                        = (load.id, load.feed_id, arrival.id, load.reading_id, load.reason, arrival.file_sha256,
                           arrival.received_at, (arrival.received_at AT TIME ZONE 'UTC')::date))) AS state
FROM loadgate.loads load
LEFT JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
LEFT JOIN loadgate.users sender ON sender.id = arrival.sender_id
LEFT JOIN loadgate.feeds feed ON feed.id = load.feed_id
LEFT JOIN loadgate.count_changes began ON began.load_id = load.id AND began.counts
LEFT JOIN loadgate.count_changes ceased ON ceased.load_id = load.id AND NOT ceased.counts
