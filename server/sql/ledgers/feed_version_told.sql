SELECT feed || ', version ' || (after ->> 'version') AS id, after || jsonb_build_object('author', actor) AS state
FROM event WHERE action = 'feed_applied'
