SELECT arrival.filename, loadgate.content_of(arrival) AS "file_sha256!",
       array_agg(load.id) AS "loads!: Sql<Vec<LoadId>>"
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
WHERE load.feed_id = $1 AND reason <> 'ADJUSTMENT' AND load.feed_version = ANY ($2)
  AND loadgate.stores_rows(load.status) AND NOT loadgate.is_superseded(load.status) AND loadgate.erased_by(arrival) IS NULL
  AND NOT EXISTS (SELECT FROM loadgate.slots_today WHERE load_id = load.id AND rule IN ($3, $4))
GROUP BY load.reading_id, arrival.id
