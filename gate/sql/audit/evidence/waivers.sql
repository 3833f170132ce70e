SELECT number AS waiver_id, vendor, last_day AS until, comment, name AS granted_by, given_at AS granted_at, revoked_at AS ended_at
FROM loadgate.answers answer JOIN loadgate.users ON users.id = given_by
WHERE (feed_id, kind) = ($1, 'WAIVER') AND in_force_at IS NOT NULL ORDER BY answer.id
