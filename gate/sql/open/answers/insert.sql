INSERT INTO loadgate.answers (feed_id, given_by, vendor_key, in_force_at, kind, vendor, first_day, last_day, marks, items, money,
                              seen_reading, members, is_match, comment)
SELECT $1, $2, $3, CASE WHEN $4 THEN loadgate.clock() END, kind, vendor, first_day, last_day, marks, items, money, seen_reading,
       members, is_match, comment
FROM jsonb_populate_record(NULL::loadgate.answers, $5) RETURNING id
