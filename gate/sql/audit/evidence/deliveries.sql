SELECT vendor, business_date, state, due_at, arrival_id, doubts = '{}' AS is_reliable,
       array_to_string(doubts, ', ') AS doubts
FROM loadgate.known_days($1), loadgate.deliveries($1, greatest($2, first_day), least($3, last_day), NULL)
