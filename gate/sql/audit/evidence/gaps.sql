SELECT gap.load_id, vendor, business_date, gap.arrival_id AS left_out_by_arrival, gap.at AS left_out_at,
       name AS confirmed_by, confirmation.at AS confirmed_at, comment
FROM loadgate.gaps gap JOIN loadgate.loads load ON load.id = gap.load_id
LEFT JOIN loadgate.confirmations confirmation USING (load_id) LEFT JOIN loadgate.users ON users.id = user_id
WHERE load.id IN (TABLE asked) ORDER BY gap.load_id, gap.arrival_id
