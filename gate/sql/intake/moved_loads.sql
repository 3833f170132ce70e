SELECT today AS "key!", load.id
FROM loadgate.slots_today
JOIN loadgate.loads load ON load.id = load_id AND NOT loadgate.is_superseded(load.status)
JOIN loadgate.slots own ON own.id = load.slot_id
CROSS JOIN unnest(slot_keys) today
WHERE load.feed_id = $1 AND rule = $2 AND today <> own.key ORDER BY NOT loadgate.counts(status), load.id
