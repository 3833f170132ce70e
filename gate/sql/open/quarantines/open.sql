SELECT latest.arrival_id AS "arrival_id!", feed.name AS feed, arrival.filename, arrival.file_sha256,
       latest.reason AS "reason!: Sql<Reason>", latest.message, repeats AS "repeats!", first_at AS "first_at!",
       last_at AS "last_at!"
FROM (SELECT max(arrival_id) AS arrival_id, count(*) AS repeats, min(received_at) AS first_at,
    max(received_at) AS last_at
      FROM loadgate.standing_quarantines(NULL)
      WHERE answer_id IS NULL AND feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE loadgate.is_among(name, $2)))
      GROUP BY feed_id, file_sha256, reason HAVING max(arrival_id) < $1 ORDER BY 1 DESC LIMIT $3) repeated
JOIN loadgate.loads latest ON latest.arrival_id = repeated.arrival_id
    AND latest.reading_id = (SELECT max(id) FROM loadgate.readings WHERE arrival_id = repeated.arrival_id)
JOIN loadgate.arrivals arrival ON arrival.id = latest.arrival_id
JOIN loadgate.feeds feed ON feed.id = latest.feed_id
ORDER BY latest.arrival_id DESC
