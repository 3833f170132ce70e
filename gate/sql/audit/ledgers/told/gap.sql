SELECT load_id::text AS id, jsonb_build_object('left_out_by', jsonb_agg(after -> 'left_out_by' ORDER BY seq)) AS state
FROM event WHERE action = 'gap_noted' GROUP BY load_id
