-- The days of each standing quarantine that has one between $2 and $3, with the later files that count for them.
SELECT load_id AS "load_id!", held.arrival_id AS "arrival_id!", own.vendor_key, day, currencies, amounts AS "amounts: Vec<Decimal>", blind_rows, is_damaged,
       later.arrival_id AS later_arrival, later.has_new_rows, later.has_new_bytes
FROM loadgate.standing_quarantines(NULL) held JOIN loadgate.quarantined_rows rows USING (load_id),
     LATERAL (SELECT coalesce(rows.vendor_key, (SELECT vendor_key FROM loadgate.sole_vendor($1, NULL))) AS vendor_key) own,
     LATERAL (
    SELECT max(arrival_id) AS arrival_id, bool_or(loadgate.counts(status)) AS has_new_rows, bool_or(NOT EXISTS (
               SELECT FROM loadgate.arrivals earlier JOIN loadgate.loads its ON its.arrival_id = earlier.id
               WHERE its.slot_id = load.slot_id AND earlier.id < held.arrival_id
                 AND file_sha256 = (SELECT file_sha256 FROM loadgate.arrivals WHERE id = load.arrival_id))) AS has_new_bytes
    FROM loadgate.sent_loads load
    WHERE feed_id = $1 AND arrival_id > held.arrival_id AND business_date >= day AND first_row_date <= day
      AND day = ANY (loadgate.dates_of(first_row_date, business_date, row_dates))
      AND coalesce(vendor_key = own.vendor_key, amounts <> '{}')
      AND (loadgate.counts(status) OR reason IN ('SAME_CONTENT', 'CONTAINED') AND EXISTS (
          SELECT FROM loadgate.loads WHERE id = ANY (load.same_as || load.same_as_together) AND loadgate.counts(status)))) later
WHERE load_id = ANY (array(SELECT load_id FROM loadgate.quarantined_rows WHERE feed_id = $1 AND day BETWEEN $2 AND $3))
  AND NOT EXISTS (SELECT FROM loadgate.settlements WHERE load_id = held.load_id)
ORDER BY load_id
