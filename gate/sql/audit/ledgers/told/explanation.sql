SELECT after ->> 'explanation_id' AS id,
       after - 'explanation_id'
           || jsonb_build_object('load_id', load_id, 'user', actor, 'is_of_its_slot', true) AS state
FROM event WHERE action = 'break_explained'
