SELECT after ->> 'user' AS id, jsonb_build_object(
    'role', (array_agg(after -> 'role' ORDER BY seq DESC) FILTER (WHERE after ? 'role'))[1],
    'email', (array_agg(after -> 'email' ORDER BY seq DESC) FILTER (WHERE after ? 'email'))[1],
    'issuer', (array_agg(after -> 'issuer' ORDER BY seq DESC) FILTER (WHERE after ? 'issuer'))[1],
    'subject', (array_agg(after -> 'subject' ORDER BY seq DESC) FILTER (WHERE after ? 'subject'))[1],
    'feeds', coalesce((array_agg(after -> 'feeds' ORDER BY seq DESC) FILTER (WHERE after ? 'feeds'))[1], '[]'),
           'disabled', coalesce(
               (array_agg(after -> 'disabled' ORDER BY seq DESC) FILTER (WHERE after ? 'disabled'))[1],
               'false')) AS state
FROM event
WHERE action IN ('user_added', 'role_changed', 'email_changed', 'identity_linked', 'identity_unlinked',
                 'user_disabled', 'user_enabled', 'feeds_limited')
GROUP BY 1
