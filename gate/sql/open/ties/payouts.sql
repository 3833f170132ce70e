SELECT slot_id AS "slot_id!", min(id) AS "load_id!", min(vendor) AS "vendor!", max(business_date) AS "date!",
       min(batch) AS batch, total.key AS "currency!", sum(total.value::numeric) AS "amount!"
FROM loadgate.loads, jsonb_each_text(totals) total
WHERE feed_id = $1 AND loadgate.counts(status) AND reason <> 'ADJUSTMENT'
GROUP BY slot_id, total.key
