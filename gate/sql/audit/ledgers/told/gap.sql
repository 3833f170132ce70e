SELECT load_id::text AS id, jsonb_build_object(
    'left_out_by', jsonb_agg(after -> 'left_out_by' ORDER BY seq) FILTER (WHERE action = 'gap_noted'),
    'confirmed_by', min(actor) FILTER (WHERE action = 'gap_confirmed'), 'comment', min(after ->> 'comment')) AS state
FROM event WHERE starts_with(action, 'gap_') GROUP BY load_id
