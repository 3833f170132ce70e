SELECT number AS excuse_id, days.vendor, days.first_day, days.last_day, comment, name AS given_by, given_at, revoked_at
FROM loadgate.excused_days days JOIN loadgate.answers answer ON answer.id = answer_id JOIN loadgate.users ON users.id = given_by
WHERE feed_id = $1 AND in_force_at IS NOT NULL AND days.first_day <= $3 AND coalesce(days.last_day, $2) >= $2 ORDER BY answer.id
