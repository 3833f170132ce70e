-- Counted loads in slots that a file lacks: those that an earlier file filled along with one of its own, and those of its
-- vendors on the days that it covers, which are $6 to $7 if it is a growing file.
WITH sent AS MATERIALIZED (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = ANY ($2)),
     span AS (SELECT vendor, min(day) AS first_day, max(day) AS last_day
              FROM unnest($3::text[], $4::date[]) AS slot (vendor, day) GROUP BY vendor),
     earlier_files AS (SELECT DISTINCT arrival_id FROM loadgate.loads
                       WHERE slot_id = ANY (array(TABLE sent)) AND (cardinality($2) > 1 OR $6::date IS NOT NULL))
SELECT load.id AS "id!",
       CASE WHEN $6::date IS NULL THEN business_date BETWEEN first_day AND last_day
            -- A file that ends before one that had the day is the older of the two.
            ELSE business_date BETWEEN $6 AND $7 AND NOT EXISTS (
                SELECT FROM loadgate.loads had JOIN loadgate.spans USING (reading_id, vendor_key)
                WHERE had.slot_id = load.slot_id AND spans.last_day > $7) END AS "is_within!"
FROM loadgate.sent_loads load LEFT JOIN span ON span.vendor = vendor_key
WHERE load.id IN (
        SELECT id FROM loadgate.loads
        WHERE slot_id IN (SELECT slot_id FROM loadgate.loads WHERE arrival_id IN (TABLE earlier_files)) AND loadgate.counts(status)
        UNION ALL
        SELECT id FROM span JOIN loadgate.loads ON (feed_id, vendor_key) = ($1, span.vendor)
        WHERE business_date BETWEEN $6 AND $7 AND loadgate.counts(status))
  AND row_count > 0 AND arrival_id <> $5 AND slot_id NOT IN (TABLE sent)
  AND (span.vendor IS NOT NULL OR business_date BETWEEN $6 AND $7)
  -- The retry of a file that is older than the load leaves nothing out.
  AND NOT EXISTS (SELECT FROM loadgate.arrivals WHERE id IN (TABLE earlier_files) AND id < load.arrival_id
                    AND file_sha256 = (SELECT file_sha256 FROM loadgate.arrivals WHERE id = $5))
