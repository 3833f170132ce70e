SELECT id AS "id!" FROM loadgate.loads
WHERE id IN (SELECT id FROM loadgate.loads
             WHERE feed_id = $1 AND vendor_key = $2 AND NOT loadgate.is_quarantined(status) AND business_date >= $3
               AND first_row_date <= $3 AND $3 = ANY (loadgate.dates_of(first_row_date, business_date, row_dates))
             UNION ALL
             SELECT max(load.id) FROM loadgate.loads load WHERE arrival_id IN (
                 SELECT arrival_id FROM loadgate.quarantines_of($1, $3, $3, NULL)
                 WHERE (vendor_key, business_date) = ($2, $3)
                 UNION ALL
                 SELECT arrival_id FROM loadgate.quarantined_on($1, $3, $3, NULL) WHERE coalesce(vendor_key, $2) = $2)
             GROUP BY arrival_id)
ORDER BY loadgate.may_count(status) DESC, id DESC LIMIT $4
