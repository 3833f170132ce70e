-- Before 0.2.0 the trail did not say whether a new user got a password, so they are taken to have got one.
SELECT actor AS by, after ->> 'user' AS "to!", action <> 'token_created' AS "is_password!", at
FROM loadgate.audit_events, LATERAL (SELECT body::jsonb -> 'after' AS after) said
WHERE action IN ('user_added', 'password_changed', 'token_created') AND after -> 'has_password' IS DISTINCT FROM 'false'
ORDER BY seq
