-- The open reviews that have this user's approval, each with whether the user is still active and sees its feed.
SELECT DISTINCT review.id, feed.name AS feed, role AS "role: Sql<Role>",
       disabled_at IS NULL AND loadgate.is_among(feed.name, users.feeds) AS "has_access!"
FROM loadgate.reviews review
JOIN loadgate.feeds feed ON feed.id = feed_id
JOIN loadgate.review_decisions decision ON (review_id, decision.version) = (review.id, review.version)
JOIN loadgate.users ON users.id = user_id
WHERE loadgate.is_open(state) AND user_id = $1
ORDER BY review.id
