SELECT said.id::text,
       to_jsonb(said) || jsonb_build_object('user', users.name, 'is_of_its_slot', said.slot_id = load.slot_id) AS state
FROM loadgate.break_explanations said
LEFT JOIN loadgate.users ON users.id = user_id LEFT JOIN loadgate.loads load ON load.id = load_id
