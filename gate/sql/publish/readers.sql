-- The roles that can read a feed's view, or have been granted reporting, each with the feeds of its latest grant.
WITH granted AS (
    SELECT DISTINCT ON (1) body::jsonb #>> '{after,database_role}' AS name,
           array(SELECT jsonb_array_elements_text(body::jsonb #> '{after,feeds}')) AS feeds
    FROM loadgate.audit_events WHERE action = 'reporting_granted' ORDER BY 1, seq DESC
)
SELECT rolname::text AS "name!", feeds AS "feeds?" FROM pg_roles role LEFT JOIN granted ON name = rolname
WHERE rolname <> current_user AND (name IS NOT NULL OR role.oid IN (
    SELECT grantee FROM pg_class, aclexplode(relacl)
    WHERE (relnamespace, relname::text) = ('reporting'::regnamespace, $1) AND grantee <> relowner))
