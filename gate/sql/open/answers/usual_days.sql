-- Of one vendor, or of each. It is null for one that has had no rows.
SELECT vendor AS "vendor!", loadgate.usual_day($1, vendor_key) AS "usual: Json<Totals>",
       (SELECT max(business_date) FROM loadgate.loads
        WHERE (feed_id, vendor_key) = ($1, known.vendor_key) AND loadgate.counts(status)) AS last_counted
FROM (SELECT min(vendor) AS vendor, vendor_key FROM (
          SELECT vendor, vendor_key FROM loadgate.owing_vendors($1, NULL)
          UNION ALL SELECT vendor, vendor_key FROM loadgate.quarantines WHERE (feed_id, vendor_key) = ($1, $2)) any_known
      WHERE vendor_key = coalesce($2, vendor_key) GROUP BY vendor_key) known
