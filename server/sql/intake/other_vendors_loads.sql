-- Only for a vendor that no load has ever counted for.
SELECT id, feed_version, row_count FROM loadgate.loads
WHERE feed_id = $1 AND business_date = $3 AND vendor_key <> $2 AND loadgate.may_count(status) AND row_count > 0
  AND reason <> 'ADJUSTMENT'
  AND id <> ALL ($4) AND arrival_id <> $5
  AND NOT EXISTS (SELECT FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = $2
                    AND (loadgate.counts(status) OR loadgate.is_superseded(status)))
