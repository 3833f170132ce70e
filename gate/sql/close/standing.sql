-- The feeds that have files for these days, and how many of them have some of the days open.
SELECT count(*) AS "feeds!", count(*) FILTER (WHERE $3::date - $2::date + 1 > (
           SELECT coalesce(sum(least(last_day, $3) - greatest(first_day, $2) + 1), 0) FROM loadgate.periods
           WHERE feed_id = feed.id AND reopened_at IS NULL AND first_day <= $3 AND last_day >= $2)) AS "unclosed!"
FROM loadgate.feeds feed
WHERE loadgate.is_among(name, $1)
  AND (SELECT true FROM loadgate.loads WHERE feed_id = feed.id AND business_date BETWEEN $2 AND $3 LIMIT 1)
