SELECT * FROM loadgate.restated_periods
WHERE feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND first_day <= $3 AND last_day >= $2 ORDER BY restated_at
