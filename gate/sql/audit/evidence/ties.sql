SELECT tie, item.vendor, business_date, batch, currency, load_id, expected, found,
       loadgate.tie_state(state, due_by) AS state, other_feed, other_load_id, other_source_line, other_date, other_text,
       explanation_id, name AS explained_by, given_at AS explained_at, comment, fee
FROM loadgate.tie_items item
LEFT JOIN loadgate.answers ON (kind, number) = ('TIE', explanation_id) LEFT JOIN loadgate.users ON users.id = given_by
WHERE item.feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND business_date BETWEEN $2 AND $3
ORDER BY tie, business_date, item.vendor, batch, currency, other_load_id, other_source_line
