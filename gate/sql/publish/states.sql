SELECT name, feed, location, published_at, error,
       (SELECT min(at) FROM loadgate.unpublished(copy) WHERE $3::date IS NULL OR $3 BETWEEN first_day AND last_day)
           AS behind_since
FROM loadgate.publications copy
WHERE name <> location AND seen_at > now() - interval '7 days'
  AND ($1::text IS NULL OR feed = $1) AND ($2::text IS NULL OR name = $2)
ORDER BY feed, name
