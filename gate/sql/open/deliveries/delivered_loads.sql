SELECT id AS "id!" FROM loadgate.loads
WHERE id IN (SELECT id FROM loadgate.loads
             WHERE feed_id = $1 AND vendor_key = $2 AND NOT loadgate.is_quarantined(status) AND business_date >= $3
               AND first_row_date <= $3 AND $3 = ANY (loadgate.dates_of(first_row_date, business_date, row_dates))
             UNION ALL
             SELECT load_id FROM loadgate.standing_quarantines(NULL)
             WHERE feed_id = $1 AND coalesce(business_date, received_on) = $3 AND business_date IS NOT NULL
               AND coalesce(vendor_key, $2) = $2
             UNION ALL
             SELECT unnest(load_ids) FROM loadgate.items($1, $3, $3, NULL, '{QUARANTINE}', $3)
             WHERE EXISTS (SELECT FROM unnest(places) WHERE day = $3 AND coalesce(vendor_key, $2) = $2))
ORDER BY loadgate.may_count(status) DESC, id DESC LIMIT $4
