-- Of the vendors that have a label in some feed, those that another feed has without one.
WITH labelled (feed, key) AS (SELECT * FROM unnest($2::text[], $3::text[]))
SELECT DISTINCT key AS "key!"
FROM (SELECT DISTINCT key FROM labelled) own, loadgate.feeds other
WHERE loadgate.is_among(other.name, $1) AND (other.name, key) NOT IN (TABLE labelled)
  AND coalesce((SELECT true FROM loadgate.loads WHERE (feed_id, vendor_key) = (other.id, key) LIMIT 1),
               (SELECT true FROM loadgate.listed_vendors WHERE (feed_id, version, vendor_key) = (other.id, other.version, key)))
