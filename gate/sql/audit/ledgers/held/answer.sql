SELECT kind || ' ' || number AS id, to_jsonb(answer) || jsonb_build_object(
    'answer_id', answer.id, 'feed', feed.name, 'author', author.name, 'is_in_force', in_force_at IS NOT NULL,
    'marks', array(SELECT unnest(marks) ORDER BY 1), 'revoked', CASE WHEN revoked_at IS NOT NULL THEN jsonb_build_array(
        (SELECT name FROM loadgate.users WHERE id = revoked_by), revocation) END) AS state
FROM loadgate.answers answer
LEFT JOIN loadgate.feeds feed ON feed.id = feed_id LEFT JOIN loadgate.users author ON author.id = given_by
