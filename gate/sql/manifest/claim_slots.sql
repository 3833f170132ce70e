WITH wanted AS (SELECT * FROM unnest((SELECT $2::text[])) WITH ORDINALITY AS wanted (key, place)),
     new AS (INSERT INTO loadgate.slots (feed_id, key) SELECT $1, key FROM wanted
             ON CONFLICT DO NOTHING RETURNING id, key)
SELECT coalesce(new.id, old.id) AS "id!"
FROM wanted LEFT JOIN new USING (key)
LEFT JOIN loadgate.slots old ON old.feed_id = $1 AND old.key = wanted.key
ORDER BY place
