SELECT coalesce(sum(cardinality(load_ids)) FILTER (WHERE is_certain), 0) AS "certain!",
       coalesce(sum(cardinality(load_ids)) FILTER (WHERE NOT is_certain), 0) AS "unplaced!"
FROM loadgate.feeds feed, loadgate.items(feed.id, $1, $1, $2, '{QUARANTINE}', $1), LATERAL (
    SELECT bool_or(is_certain) AS is_certain FROM unnest(places) WHERE day = $1 AND coalesce(vendor_key = $4, true)) placed
WHERE loadgate.is_among(name, $3) AND answer_id IS NULL
