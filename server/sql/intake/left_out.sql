WITH sent AS MATERIALIZED (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = ANY ($2)),
     span AS (SELECT vendor, min(day) AS first_day, max(day) AS last_day
              FROM unnest($3::text[], $4::date[]) AS slot (vendor, day) GROUP BY vendor)
SELECT load.id AS "id!"
FROM span JOIN loadgate.loads load
    ON load.feed_id = $1 AND load.vendor_key = span.vendor AND business_date BETWEEN first_day AND last_day
WHERE loadgate.counts(status) AND row_count > 0 AND arrival_id <> $5 AND slot_id NOT IN (TABLE sent)
  AND EXISTS (SELECT FROM loadgate.loads edition WHERE edition.slot_id = load.slot_id AND edition.arrival_id IN (
      SELECT arrival_id FROM loadgate.loads WHERE slot_id = ANY (array(TABLE sent))))
