WITH open AS (SELECT id FROM loadgate.alerts WHERE (kind, feed, variant) = ($1, $2, $3) AND ended_at IS NULL),
changed AS (
    UPDATE loadgate.alerts SET (count, title, detail, subjects) = ($4, $5, $6, $7)
    WHERE id IN (TABLE open) AND (count, title, detail, subjects) <> ($4, $5, $6, $7)
), new AS (
    INSERT INTO loadgate.alerts (kind, feed, variant, count, title, detail, subjects)
    SELECT $1, $2, $3, $4, $5, $6, $7 WHERE NOT EXISTS (TABLE open) RETURNING id
)
SELECT coalesce((TABLE open), (TABLE new)) AS "id!"
