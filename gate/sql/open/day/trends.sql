-- What counts on some days, for each of these pairs of a feed and a vendor.
SELECT place AS "place!", key AS "currency!", business_date AS "date!", sum(value::numeric) AS "total!"
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY source (feed, vendor, place) JOIN loadgate.feeds ON name = feed, LATERAL (
    SELECT business_date, totals FROM loadgate.loads
    WHERE (feed_id, vendor_key) = (feeds.id, source.vendor) AND business_date > $3 AND business_date <= $4
      AND loadgate.counts_at(id, status, $5) OFFSET 0) load, jsonb_each_text(totals)
GROUP BY 1, 2, 3
