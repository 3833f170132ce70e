SELECT first_day, last_day, totals AS totals_at_close, comment, name AS closed_by, closed_at, reopened_at,
       blockers AS open_items
FROM loadgate.periods JOIN loadgate.users ON users.id = closed_by
WHERE feed_id = $1 AND first_day <= $3 AND last_day >= $2 ORDER BY closed_at
