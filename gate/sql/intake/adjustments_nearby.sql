-- Counted and pending ones, each with whether a file counts for its day.
SELECT id, EXISTS (SELECT FROM loadgate.sent_loads
                   WHERE (feed_id, vendor_key, business_date) = ($1, typed.vendor_key, typed.business_date)
                     AND loadgate.counts(status) AND row_count > 0) AS "has_a_file!"
FROM loadgate.loads typed
WHERE feed_id = $1 AND reason = 'ADJUSTMENT' AND vendor_key = ANY ($2) AND loadgate.may_count(status)
  AND business_date BETWEEN $3::date - $5::integer AND $4::date + $5::integer
