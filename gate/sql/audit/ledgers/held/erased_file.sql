SELECT sha256 AS id, jsonb_build_object(
    'review_id', review_id, 'approval', (SELECT kind || ' ' || state FROM loadgate.reviews WHERE id = review_id),
    'chunks', (SELECT count(*) FROM loadgate.blob_chunks WHERE sha256 = file.sha256)) AS state
FROM loadgate.erased_files file
