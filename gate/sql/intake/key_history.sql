WITH keyed AS (
    SELECT arrival_id, business_date FROM loadgate.loads
    WHERE feed_id = $1 AND vendor_key = $2 AND key_status IN ('PRESENT', 'PARTIAL') AND row_count > 0
      AND reason <> 'ADJUSTMENT'
    ORDER BY id DESC LIMIT 1
)
SELECT (SELECT business_date FROM keyed) AS last_keyed, count(*) AS "keyless_files!", min(arrival.received_at) AS since,
       (SELECT max(least(last_day, revoked_at::date)) FROM loadgate.answers
        WHERE (feed_id, kind, vendor_key) = ($1, 'WAIVER', $2) AND in_force_at IS NOT NULL)
           AS waived_until
FROM loadgate.arrivals arrival
WHERE arrival.feed_id = $1 AND arrival.id <> $3 AND arrival.id > coalesce((SELECT arrival_id FROM keyed), 0)
  AND EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = arrival.id AND $2 = ANY (keyless_vendors))
