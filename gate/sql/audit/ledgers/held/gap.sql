SELECT load_id::text AS id, jsonb_build_object('left_out_by', jsonb_agg(arrival_id ORDER BY reading_id)) AS state
FROM loadgate.gaps GROUP BY load_id
