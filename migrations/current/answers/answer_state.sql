CREATE OR REPLACE FUNCTION loadgate.answer_state(answer loadgate.answers) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN answer.revoked_at IS NOT NULL THEN 'REVOKED' WHEN answer.in_force_at IS NOT NULL THEN 'IN_FORCE'
                WHEN EXISTS (SELECT FROM loadgate.reviews WHERE answer_id = answer.id AND loadgate.is_open(state))
                THEN 'WAITING' ELSE 'REJECTED' END
$$;
