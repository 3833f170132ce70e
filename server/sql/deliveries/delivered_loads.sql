SELECT id AS "id!" FROM loadgate.loads
WHERE id IN (SELECT id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = $2 AND business_date = $3
    AND NOT loadgate.is_quarantined(status)
             UNION ALL
             SELECT max(load.id) FROM loadgate.quarantines_of($1, $3, $3, NULL) held
             JOIN loadgate.loads load USING (arrival_id)
             WHERE held.vendor_key = $2 AND held.business_date = $3 GROUP BY arrival_id)
ORDER BY loadgate.may_count(status) DESC, id DESC LIMIT $4
