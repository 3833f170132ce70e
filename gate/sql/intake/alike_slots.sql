-- The slots of a vendor whose several counted loads together have this many rows.
SELECT array_agg(id ORDER BY id) AS "loads!", array_agg(feed_version) AS "versions!" FROM loadgate.loads
WHERE feed_id = $1 AND vendor_key = $2 AND business_date BETWEEN $3::date - $4::int AND $3::date + $4::int
  AND loadgate.counts(status) AND reason <> 'ADJUSTMENT' AND (slot_id <> $6 OR $7)
GROUP BY slot_id HAVING count(*) > 1 AND sum(row_count) = $5::bigint
