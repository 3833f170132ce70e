SELECT file.id, review_id, answer_id, close_id, filename, sha256 AS "sha256: String", byte_count,
       (SELECT review_id FROM loadgate.erased_files gone WHERE gone.sha256 = file.sha256) AS erased_by, name AS added_by, added_at
FROM loadgate.attachments file JOIN loadgate.users ON users.id = added_by
WHERE review_id = $1 OR answer_id = $2 OR close_id = $3 OR file.id = $4 ORDER BY file.id
