SELECT answer.id AS answer_id, kind, vendor, first_day, last_day, money,
       (SELECT string_agg(item ->> 'sentence', ' ') FROM jsonb_array_elements(items) item) AS items, comment,
       name AS given_by, given_at, (SELECT id FROM loadgate.reviews WHERE answer_id = answer.id) AS review_id, in_force_at,
       revoked_at, (SELECT name FROM loadgate.users WHERE id = revoked_by) AS revoked_by, revocation
FROM loadgate.answers answer JOIN loadgate.users ON users.id = given_by
WHERE feed_id = $1 AND first_day <= $3 AND coalesce(last_day, $2) >= $2
