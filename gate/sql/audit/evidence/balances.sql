SELECT vendor, currency, business_date, link.load_id, opening, closing - opening - left_out AS movement, left_out,
       closing, previous_closing, state, name AS explained_by, said.at AS explained_at, comment
FROM loadgate.chain($1, $2, $3, NULL) link
LEFT JOIN loadgate.break_explanations said ON said.id = explanation_id LEFT JOIN loadgate.users ON users.id = user_id
WHERE business_date <= $3 ORDER BY vendor_key, currency, place
