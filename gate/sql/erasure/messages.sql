-- What the trail has word for word stays, since it is there anyway and `verify` compares the two.
SELECT load.id, message, flag_notes, lessons, body::jsonb -> 'after' ? 'is_abridged' AS "may_change_message!",
       body::jsonb -> 'after' ? 'lessons_sha256' AS "may_change_lessons!"
FROM loadgate.loads load JOIN loadgate.audit_events ON load_id = load.id AND action = 'load_decided'
WHERE load.arrival_id = ANY ($1)
