-- Those of a feed after $2, each with its vendors and batches, and with all that its readings say.
SELECT arrival.id, filename, loadgate.content_of(arrival) AS "sha256!", loadgate.erased_by(arrival),
       array(SELECT DISTINCT word FROM loadgate.loads, unnest(ARRAY[vendor, batch]) word
             WHERE arrival_id = arrival.id AND word IS NOT NULL) AS "kept!",
       array(SELECT jsonb_array_elements_text(
                 to_jsonb(notices) || to_jsonb(headers) || jsonb_path_query_array(problems || doubts, '$[*].message')
                 || jsonb_path_query_array(skipped, '$.rows[*].why'))
             FROM loadgate.readings WHERE arrival_id = arrival.id) AS "messages!"
FROM loadgate.arrivals arrival WHERE feed_id = $1 AND id > $2 ORDER BY id
