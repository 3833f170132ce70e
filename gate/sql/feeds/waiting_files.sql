-- The refused files that another reading might let in: the one that is asked about, then the oldest.
SELECT arrival.id AS "id!", filename AS "filename!", loadgate.content_of(arrival) AS "sha256!",
       byte_count AS "byte_count!", EXISTS (SELECT FROM loadgate.card_refusals WHERE arrival_id = arrival.id) AS "has_cards!"
FROM loadgate.arrivals arrival
WHERE id IN (SELECT arrival_id FROM loadgate.standing_quarantines(NULL)
             WHERE feed_id = $1 AND (answer_id IS NULL OR arrival_id = $2)
               AND reason IN ('CARD_NUMBERS', 'UNREADABLE', 'MISSING_COLUMN', 'BAD_VALUE', 'KEY_MISSING'))
  AND loadgate.erased_by(arrival) IS NULL
ORDER BY id = $2 IS TRUE DESC, id LIMIT $3
