SELECT item.vendor AS "vendor!", day AS "date!"
FROM loadgate.items($1, $2, $3, NULL, '{ABSENT}', $3) item, unnest(places) delivery, loadgate.calendar_at($1, NULL) calendar
WHERE kind = 'ABSENT' AND answer_id IS NULL AND ended_by IS NULL
  AND loadgate.deadline(calendar, day) + interval '24 hours' > least(
      (SELECT received_at FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
       WHERE load.feed_id = $1 AND vendor_key = delivery.vendor_key ORDER BY load.id LIMIT 1),
      (SELECT min(applied_at) FROM loadgate.listed_vendors JOIN loadgate.feed_versions USING (feed_id, version)
       WHERE feed_id = $1 AND vendor_key = delivery.vendor_key))
ORDER BY day DESC, item.vendor
