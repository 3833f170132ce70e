SELECT load_id::text AS id, jsonb_build_object('settled_by', arrival_id) AS state FROM loadgate.settlements
