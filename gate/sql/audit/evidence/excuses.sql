SELECT excuse.id AS excuse_id, vendor, first_day, last_day, comment, name AS given_by, given_at, revoked_at
FROM loadgate.excuses excuse JOIN loadgate.users ON users.id = given_by
WHERE feed_id = $1 AND first_day <= $3 AND coalesce(last_day, $2) >= $2 ORDER BY excuse.id
