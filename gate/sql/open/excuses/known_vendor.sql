SELECT min(vendor) AS vendor,
       (SELECT max(business_date) FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = $2
           AND loadgate.counts(status)) AS last_counted
FROM (SELECT vendor, vendor_key FROM loadgate.owing_vendors($1, NULL)
      UNION ALL SELECT vendor, vendor_key FROM loadgate.quarantines WHERE feed_id = $1) known
WHERE vendor_key = $2
