SELECT id, feed_version, row_count, vendor_key AS "vendor_key!", business_date AS "date!" FROM loadgate.loads
WHERE feed_id = $1 AND business_date = ANY ($2) AND loadgate.may_count(status) AND row_count > 0
  AND reason <> 'ADJUSTMENT' AND arrival_id <> $3
