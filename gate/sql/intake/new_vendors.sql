-- Those that no load has ever counted for.
SELECT key AS "key!" FROM unnest((SELECT $2::text[])) key
WHERE (SELECT id FROM loadgate.loads
       WHERE feed_id = $1 AND vendor_key = key AND (loadgate.counts(status) OR loadgate.is_superseded(status))
         AND NOT loadgate.is_overtaken(status, review_id, superseded_by)
       LIMIT 1) IS NULL
