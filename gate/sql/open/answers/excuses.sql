SELECT number AS id, answer.id AS answer_id, feed.name AS feed, coalesce(days.vendor, '') AS "vendor!", days.first_day AS "from!", days.last_day AS "to",
       comment, users.name AS given_by, given_at, revoked_at
FROM loadgate.excused_days days JOIN loadgate.answers answer ON answer.id = answer_id
JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = given_by
WHERE feed_id = $1 AND in_force_at IS NOT NULL ORDER BY answer.id DESC
