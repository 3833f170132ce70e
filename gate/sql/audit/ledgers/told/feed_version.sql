SELECT feed || ', version ' || (after ->> 'version') AS id,
       after - 'proposed_by' || jsonb_build_object('author', coalesce(after ->> 'proposed_by', actor),
                                                   'ended', after -> 'ended') AS state
FROM event WHERE action = 'feed_applied'
