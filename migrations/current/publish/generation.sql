-- A restore uses ids and positions again, so what is published after it must outrank all that was before.
CREATE OR REPLACE FUNCTION loadgate.generation() RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce((SELECT (extract(epoch FROM at) * 1000000)::bigint FROM loadgate.audit_events
                 WHERE action = 'database_restored' ORDER BY seq DESC LIMIT 1), 0);
