SELECT load.id, feed.name AS feed, feed_version, edition, filename, file_sha256,
       (SELECT sha256 FROM loadgate.decryptions WHERE arrival_id = load.arrival_id) AS "decrypted_sha256",
       slot.key AS "slot_key?", loadgate.erased_by(arrival),
       status AS "status: Sql<Status>", is_partial, reason = 'ADJUSTMENT' AS "is_adjustment!",
       load.arrival_id AS arrival, omitted_lines AS "omitted: Sql<Vec<At>>",
       CASE WHEN is_partial AND loadgate.is_retry(status) THEN (
           SELECT min(id) FROM loadgate.loads
           WHERE (reading_id, slot_id, reason) = (load.reading_id, load.slot_id, 'ADDS'))
       END AS rest_of,
       load.opening AS "opening!: Sql<Option<Totals>>", load.closing AS "closing!: Sql<Option<Totals>>",
       -- A carried load has its source's balances, or none.
       CASE WHEN carried_from IS NOT NULL THEN left_out_lines IS NULL AND closing IS NULL OR EXISTS (
           SELECT FROM loadgate.loads source WHERE source.id = load.carried_from
             AND (source.opening, source.closing) IS NOT DISTINCT FROM (load.opening, load.closing))
       END AS carries_balances,
       business_date, row_count, totals AS "totals: Sql<Totals>",
       content_fingerprint AS "content_fingerprint!: Sql<Option<Digest>>",
       key_fingerprint AS "key_fingerprint!: Sql<Option<Digest>>"
FROM loadgate.loads load
JOIN loadgate.feeds feed ON feed.id = load.feed_id
JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = load.reading_id
LEFT JOIN loadgate.slots slot ON slot.id = load.slot_id
WHERE load.id = ANY ($1) ORDER BY file_sha256, filename, feed.id, feed_version, edition, omitted_lines, load.id
