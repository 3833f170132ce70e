-- Lines that people have left out of these slots, unless a file has been read again there since, and approved.
SELECT slot.key, carried.carried_from AS "source!", carried.feed_version,
       (SELECT count(DISTINCT file_sha256) = 1 FROM loadgate.arrivals WHERE id IN (carried.arrival_id, $3)) AS "is_of_these_bytes!",
       carried.left_out_lines AS "lines!: Json<Vec<(i16, i32)>>"
FROM loadgate.loads carried JOIN loadgate.slots slot ON slot.id = carried.slot_id
WHERE carried.feed_id = $1 AND carried.left_out_lines IS NOT NULL AND slot.key = ANY ($2)
  AND NOT EXISTS (SELECT FROM loadgate.loads again JOIN loadgate.count_changes ON load_id = again.id
                  WHERE again.slot_id = slot.id AND again.id > carried.id AND again.reason = 'REOPENED')
ORDER BY carried.id
