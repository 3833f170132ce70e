CREATE OR REPLACE FUNCTION loadgate.tie_state(state text, due_by date) RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN state = 'DUE' AND due_by < loadgate.reported_today() THEN 'MISSING' ELSE state END;
