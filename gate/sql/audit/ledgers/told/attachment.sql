SELECT after ->> 'attachment_id' AS id,
       after - '{attachment_id,kind}'::text[] || jsonb_build_object('review_id', review_id, 'author', actor) AS state
FROM event WHERE action = 'file_attached'
