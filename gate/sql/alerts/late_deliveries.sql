SELECT vendor AS "vendor!", business_date AS "date!" FROM loadgate.deliveries($1, $2, $3, NULL) delivery
WHERE is_owed AND due_at <= loadgate.clock()
  AND due_at + interval '24 hours' > least(
      (SELECT received_at FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
       WHERE load.feed_id = $1 AND vendor_key = delivery.vendor_key ORDER BY load.id LIMIT 1),
      (SELECT min(applied_at) FROM loadgate.listed_vendors JOIN loadgate.feed_versions USING (feed_id, version)
       WHERE feed_id = $1 AND vendor_key = delivery.vendor_key))
ORDER BY business_date DESC, vendor
