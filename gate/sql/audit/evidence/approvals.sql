SELECT review_id, kind, state, array_to_string(makers, ', ') AS makers, decided_by, decided_at, action, comment,
       version,
       is_lapsed, array_to_string(load_ids, ', ') AS load_ids
FROM loadgate.approvals
