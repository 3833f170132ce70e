WITH RECURSIVE known (actor) AS (
    SELECT min(actor) FROM loadgate.audit_events
    UNION ALL
    SELECT (SELECT min(actor) FROM loadgate.audit_events WHERE actor > known.actor) FROM known WHERE actor IS NOT NULL
)
SELECT actor AS "actor!" FROM known WHERE actor IS NOT NULL
