-- By the day on which the other feed has the row.
SELECT tie, currency, fee AS amount FROM loadgate.tie_items
WHERE feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND fee IS NOT NULL AND other_date BETWEEN $2 AND $3
