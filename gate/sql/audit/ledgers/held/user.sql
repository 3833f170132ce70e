SELECT name AS id, jsonb_build_object(
    'role', role, 'feeds', coalesce(feeds, '{}'), 'email', email, 'issuer', issuer, 'subject', subject,
           'disabled', disabled_at IS NOT NULL) AS state
FROM loadgate.people
