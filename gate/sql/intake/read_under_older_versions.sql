-- Files that count, newest first, with whether they are the only ones that count in their slots.
SELECT arrival.id, filename, loadgate.content_of(arrival) AS "file_sha256!", byte_count,
       min(feed_version) AS "feed_version!", min(edition) AS "edition!",
       loadgate.erased_by(arrival), loadgate.sum_of(array_agg(totals)) AS "totals!: Sql<Totals>",
       min(business_date) AS "from!", max(business_date) AS "to!",
       bool_and(NOT is_partial AND omitted_lines = '[]' AND NOT EXISTS (
           SELECT FROM loadgate.loads WHERE slot_id = load.slot_id AND id <> load.id AND loadgate.may_count(status)))
       AND NOT EXISTS (SELECT FROM loadgate.loads WHERE arrival_id = arrival.id AND NOT loadgate.counts(status)
                         AND reading_id = (SELECT max(id) FROM loadgate.readings WHERE arrival_id = arrival.id))
           AS "stands_alone!"
FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
JOIN loadgate.readings reading ON reading.id = reading_id
WHERE load.feed_id = $1 AND feed_version < $2 AND loadgate.counts(status) AND reason <> 'ADJUSTMENT'
  AND business_date BETWEEN coalesce($3::date, '-infinity') AND coalesce($4::date, 'infinity')
GROUP BY arrival.id ORDER BY arrival.id DESC LIMIT $5
