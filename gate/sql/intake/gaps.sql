WITH sent AS MATERIALIZED (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = ANY ($2)),
     span AS (SELECT vendor, min(day) AS first_day, max(day) AS last_day
              FROM unnest($3::text[], $4::date[]) AS slot (vendor, day) GROUP BY vendor),
     earlier_files AS (SELECT DISTINCT arrival_id FROM loadgate.loads WHERE slot_id = ANY (array(TABLE sent)))
SELECT load.id AS "id!", business_date BETWEEN first_day AND last_day AS "is_within!"
FROM span JOIN loadgate.loads load ON load.feed_id = $1 AND load.vendor_key = span.vendor
WHERE loadgate.counts(status) AND row_count > 0 AND arrival_id <> $5 AND slot_id NOT IN (TABLE sent)
  AND slot_id IN (SELECT slot_id FROM loadgate.loads WHERE arrival_id IN (TABLE earlier_files))
  AND NOT EXISTS (SELECT FROM loadgate.confirmations WHERE load_id = load.id)
  -- The retry of a file that is older than the load leaves nothing out.
  AND NOT EXISTS (SELECT FROM loadgate.arrivals WHERE id IN (TABLE earlier_files) AND id < load.arrival_id
                    AND file_sha256 = (SELECT file_sha256 FROM loadgate.arrivals WHERE id = $5))
