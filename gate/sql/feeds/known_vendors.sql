-- Each vendor that has a load, or that a feed has ever listed.
SELECT name AS "feed!", key AS "key!" FROM loadgate.feeds feed, LATERAL (
    SELECT vendor_key FROM loadgate.vendors_of(feed.id)
    UNION SELECT vendor_key FROM loadgate.listed_vendors WHERE feed_id = feed.id) known (key)
WHERE loadgate.is_among(name, $1) AND coalesce(name = $2, true)
