SELECT number AS id, vendor AS "vendor!", last_day AS "until!", comment, author.name AS granted_by, given_at AS granted_at,
       revoked_at AS ended_at, revoked_at IS NULL AND last_day >= loadgate.today() AS "is_active!",
       loadgate.key_is_back(waiver) AS "key_is_back!"
FROM loadgate.answers waiver JOIN loadgate.users author ON author.id = given_by
WHERE (feed_id, kind) = ($1, 'WAIVER') AND in_force_at IS NOT NULL ORDER BY waiver.id DESC
