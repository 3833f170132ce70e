-- Pending loads within a file's dates that it has no rows for, though it has some for others of their review.
WITH sent AS MATERIALIZED (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = ANY ($2)),
span AS (SELECT vendor, min(day) AS first_day, max(day) AS last_day FROM unnest($3::text[], $4::date[]) AS slot (vendor, day) GROUP BY vendor)
SELECT load.id FROM span JOIN loadgate.loads load ON load.feed_id = $1 AND load.vendor_key = span.vendor
WHERE loadgate.is_pending(status) AND business_date BETWEEN first_day AND last_day AND slot_id NOT IN (TABLE sent)
  AND EXISTS (SELECT FROM loadgate.loads WHERE review_id = load.review_id AND slot_id IN (TABLE sent))
  -- Only the first such file is held for it.
  AND NOT EXISTS (SELECT FROM loadgate.loads WHERE flags <> '{}' AND review_id > load.review_id
                    AND flag_notes @> jsonb_build_array(jsonb_build_object('load_id', load.id)))
