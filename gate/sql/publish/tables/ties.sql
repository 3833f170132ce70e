SELECT feed, tie, vendor, business_date, batch, currency, expected, found, state, other_load_id, other_source_line, fee
FROM loadgate.ties WHERE feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND $2
ORDER BY tie, business_date, vendor, batch, currency, expected, other_load_id, other_source_line
