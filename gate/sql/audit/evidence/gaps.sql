SELECT gap.load_id, load.vendor, business_date, gap.arrival_id AS left_out_by_arrival, gap.at AS left_out_at,
       name AS confirmed_by, given_at AS confirmed_at, comment
FROM loadgate.gaps gap JOIN loadgate.loads load ON load.id = gap.load_id
LEFT JOIN loadgate.answer_to('LEFT_OUT ' || load.id, NULL) ON true LEFT JOIN loadgate.users ON users.id = given_by
WHERE load.id IN (TABLE asked) ORDER BY gap.load_id, gap.arrival_id
