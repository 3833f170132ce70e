SELECT name AS user, role, at AS held_from, held_until, actor AS given_by FROM (
    SELECT seq, at, actor, action, name, role, lead(at) OVER (PARTITION BY name ORDER BY seq) AS held_until
    FROM loadgate.audit_events,
         LATERAL (SELECT body::jsonb #>> '{after,user}' AS name, body::jsonb #>> '{after,role}' AS role) said
    WHERE action IN ('user_added', 'role_changed', 'user_disabled', 'user_enabled')) spell
WHERE action <> 'user_disabled' ORDER BY name, seq
