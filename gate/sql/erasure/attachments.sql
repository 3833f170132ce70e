-- Those after $2 that are about one of these feeds.
SELECT file.id, filename, sha256 FROM loadgate.attachments file
WHERE file.id > $2 AND sha256 NOT IN (SELECT sha256 FROM loadgate.erased_files) AND EXISTS (
    SELECT FROM loadgate.feeds WHERE name = ANY ($1) AND id IN (
        SELECT feed_id FROM loadgate.reviews WHERE id = review_id
        UNION ALL SELECT feed_id FROM loadgate.answers WHERE id = answer_id
        UNION ALL SELECT feed_id FROM loadgate.periods WHERE close_id = file.close_id))
ORDER BY file.id
