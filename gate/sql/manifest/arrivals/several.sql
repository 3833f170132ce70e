SELECT arrival.id, feed.name AS feed, arrival.filename, arrival.file_sha256,
       arrival.byte_count, arrival.stated_vendor, sender.name AS sender, arrival.origin AS "origin: Sql<Origin>",
       arrival.received_at, plain.sha256 AS "decrypted_sha256?", plain.signed_by AS "signed_by?",
       loadgate.erased_by(arrival), EXISTS (SELECT FROM loadgate.card_refusals WHERE arrival_id = arrival.id) AS "has_cards!",
       arrival.execution_date, arrival.run_id, reading.id AS reading_id, reading.skipped_rows, reading.summary,
       reading.notices, reading.problems AS "problems: Json<Vec<Problem>>", reading.problem_count,
       reading.doubts AS "doubts: Json<Vec<Doubt>>", reading.skipped AS "skipped: Json<Skipped>",
       array(SELECT id FROM loadgate.loads WHERE reading.reopening_comment IS NOT NULL AND arrival_id = arrival.id
               AND reading_id < reading.id AND loadgate.counts(status)) AS "earlier_counted!",
       (SELECT coalesce(jsonb_agg(jsonb_build_object(
                   'user', reader.name, 'at', again.read_at, 'comment', again.reopening_comment,
                   'earlier_loads', array(
                       SELECT id FROM loadgate.loads WHERE arrival_id = arrival.id AND reading_id =
                           (SELECT max(id) FROM loadgate.readings WHERE arrival_id = arrival.id AND id < again.id)
                       ORDER BY id)
               ) ORDER BY again.id), '[]')
        FROM loadgate.readings again JOIN loadgate.users reader ON reader.id = again.read_by
        WHERE again.arrival_id = arrival.id AND again.reopening_comment IS NOT NULL
       ) AS "reopenings!: Json<Vec<Reopened>>"
FROM loadgate.arrivals arrival
JOIN loadgate.feeds feed ON feed.id = arrival.feed_id
JOIN loadgate.users sender ON sender.id = arrival.sender_id
JOIN loadgate.readings reading
  ON reading.id = (SELECT max(id) FROM loadgate.readings WHERE arrival_id = arrival.id)
LEFT JOIN loadgate.decryptions plain ON plain.arrival_id = arrival.id
WHERE arrival.id = ANY (array(SELECT unnest($1::bigint[]))) ORDER BY arrival.id DESC
