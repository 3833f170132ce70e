-- By the trail. Null before the load was decided.
CREATE OR REPLACE FUNCTION loadgate.past_status(load bigint, moment timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT body::jsonb #>> '{after,status}' FROM loadgate.audit_events
    WHERE load_id = load AND starts_with(action, 'load_') AND at <= moment ORDER BY at DESC, seq DESC LIMIT 1
$$;
