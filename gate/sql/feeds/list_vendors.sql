INSERT INTO loadgate.listed_vendors
SELECT $1, $2, listed.vendor, listed.vendor_key, coalesce(before.since, CASE
    WHEN $5 OR EXISTS (SELECT FROM loadgate.loads WHERE feed_id = $1 AND NOT loadgate.is_quarantined(status))
        THEN loadgate.today()
    ELSE '-infinity' END)
FROM unnest($3::text[], $4::text[]) AS listed (vendor, vendor_key)
LEFT JOIN loadgate.listed_vendors before ON (before.feed_id, before.version, before.vendor_key) = ($1, $2 - 1,
    listed.vendor_key)
ON CONFLICT DO NOTHING
