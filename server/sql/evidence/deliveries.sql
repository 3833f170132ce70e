SELECT vendor, business_date, state, due_at, arrival_id FROM loadgate.deliveries(
$1, greatest($2, (SELECT least(min(day), loadgate.today()) FROM loadgate.filed_loads WHERE feed_id = $1)),
least($3, loadgate.today()), NULL)
