-- What a vendor's files have had, of some currencies.
SELECT min(business_date) AS first_day, count(*) > 0 AS "has_vendor!",
       array(SELECT currency FROM unnest($3::text[]) currency WHERE EXISTS (
           SELECT FROM loadgate.sent_loads
           WHERE (feed_id, vendor_key) = ($1, $2) AND loadgate.stores_rows(status) AND totals ? currency)) AS "currencies!"
FROM (SELECT least(first_row_date, business_date) AS business_date FROM loadgate.sent_loads own
      WHERE (feed_id, vendor_key) = ($1, $2) AND loadgate.stores_rows(status) ORDER BY own.business_date LIMIT 1) earliest
