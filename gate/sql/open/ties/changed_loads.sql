-- Each load of these feeds that has begun or ceased to count, with the first day on which its slot's payout can stand.
SELECT load.id, load.feed_id, loadgate.counts(status) AS "counts!",
       (SELECT least(min(first_row_date), min(business_date)) FROM loadgate.loads WHERE slot_id = load.slot_id) AS "since!"
FROM loadgate.loads load
WHERE id = ANY (array(SELECT load_id FROM loadgate.count_changes WHERE position > $1)) AND feed_id = ANY ($2)
