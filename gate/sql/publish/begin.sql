SELECT pg_try_advisory_xact_lock(hashtextextended($1 || '/' || $2, 0)) AS "has_turn!", seq,
       (SELECT hash FROM loadgate.audit_events WHERE seq = 1) AS "origin!", loadgate.generation() AS "generation!",
       (SELECT coalesce(max(position), 0) FROM loadgate.count_changes) AS "position!", loadgate.erasures_made() AS "erasures!"
FROM loadgate.audit_head
