SELECT said.id::text,
       to_jsonb(said) || jsonb_build_object('user', users.name, 'revoked', (
           SELECT jsonb_build_array(name, comment) FROM loadgate.tie_revocations JOIN loadgate.users ON id = user_id
           WHERE explanation_id = said.id)) AS state
FROM loadgate.tie_explanations said LEFT JOIN loadgate.users ON users.id = user_id
