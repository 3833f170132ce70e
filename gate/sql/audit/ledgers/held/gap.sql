SELECT load_id::text AS id, jsonb_build_object(
    'left_out_by', jsonb_agg(arrival_id ORDER BY reading_id), 'confirmed_by', min(name), 'comment', min(comment))
        AS state
FROM loadgate.gaps FULL JOIN loadgate.confirmations USING (load_id) LEFT JOIN loadgate.users ON users.id = user_id
GROUP BY load_id
