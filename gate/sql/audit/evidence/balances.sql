SELECT link.vendor, currency, business_date, link.load_id, opening, closing - opening - left_out AS movement, left_out,
       closing, previous_closing, state, name AS explained_by, given_at AS explained_at, comment
FROM loadgate.chain($1, $2, $3, NULL) link
LEFT JOIN loadgate.answers answer ON answer.id = answer_id LEFT JOIN loadgate.users ON users.id = given_by
WHERE business_date <= $3 ORDER BY link.vendor_key, currency, place
