SELECT token.id AS token_id, owner.id, name, role AS "role: Sql<Role>", feeds, loadgate.feeds_of(feeds) AS seen,
       coalesce(role_limit, role) AS "role_limit!: Sql<Role>", expires_at <= now() AS is_expired,
       EXISTS (SELECT FROM loadgate.token_uses
               WHERE token_id = token.id AND at > now() - interval '1 minute') AS "is_use_noted!"
FROM loadgate.tokens token JOIN loadgate.users owner ON owner.id = token.user_id
WHERE sha256 = $1 AND revoked_at IS NULL AND disabled_at IS NULL
