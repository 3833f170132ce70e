-- The loads with one of these counts and totals, by feed version, with the rules under which they have a fingerprint.
SELECT feed_version, rules AS "rules!", array_agg(id) AS "loads!", array_agg(DISTINCT place) AS "places!"
FROM unnest((SELECT $2::bigint[]), (SELECT $3::jsonb[])) WITH ORDINALITY AS wanted (row_count, totals, place), LATERAL (
    SELECT id, feed_version, array(SELECT rule FROM loadgate.replay_fingerprints WHERE load_id = id) AS rules
    FROM loadgate.loads
    WHERE feed_id = (SELECT $1::bigint) AND reason <> 'ADJUSTMENT' AND row_count = wanted.row_count
      AND md5(totals::text) = md5(wanted.totals::text) AND loadgate.may_count(status) OFFSET 0) alike
GROUP BY feed_version, rules
