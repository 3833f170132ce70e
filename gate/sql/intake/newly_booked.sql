SELECT author.id, author.name, author.role AS "role: Sql<Role>", first_day AS "first_day!"
FROM loadgate.feeds feed JOIN loadgate.feed_versions text ON (text.feed_id, text.version) = (feed.id, feed.version)
JOIN loadgate.users author ON author.id = applied_by,
LATERAL (SELECT min(business_date) AS first_day FROM loadgate.loads WHERE feed_id = feed.id) earliest
WHERE feed.name = $1 AND first_day IS NOT NULL
  AND array(SELECT is_booked FROM loadgate.calendars WHERE feed_id = feed.id AND version >= feed.version - 1
            ORDER BY version) = '{false,true}'
