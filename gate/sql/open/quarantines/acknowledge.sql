WITH repeats AS (
    SELECT repeat.id, repeat.arrival_id
    FROM loadgate.open_quarantines seen JOIN loadgate.open_quarantines repeat USING (feed_id, file_sha256, reason)
    WHERE seen.arrival_id = $1 AND repeat.arrival_id <= $1
), noted AS (INSERT INTO loadgate.acknowledgements (load_id, user_id, comment) SELECT id, $2, $3 FROM repeats)
SELECT arrival_id AS "id!" FROM repeats ORDER BY 1
