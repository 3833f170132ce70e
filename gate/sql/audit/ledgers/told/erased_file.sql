SELECT after ->> 'sha256' AS id, jsonb_build_object('review_id', min(review_id), 'approval', 'ERASURE APPROVED', 'chunks', 0) AS state
FROM event WHERE action = 'bytes_erased' GROUP BY 1
