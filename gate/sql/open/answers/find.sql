SELECT to_jsonb(answer) - 'members' || jsonb_build_object(
    'feed', feed.name, 'from', first_day, 'to', last_day, 'given_by', author.name,
    'state', CASE WHEN kind = 'WAIVER' AND state = 'IN_FORCE' AND last_day < loadgate.today() THEN 'LAPSED' ELSE state END,
    'review_id', (SELECT id FROM loadgate.reviews WHERE answer_id = answer.id),
    'revoked_by', (SELECT name FROM loadgate.users WHERE id = revoked_by)) AS "answer!: Json<Answer>"
FROM loadgate.answers answer JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users author ON author.id = given_by,
     loadgate.answer_state(answer) state
WHERE loadgate.is_among(feed.name, $1) AND (kind <> 'TIE' OR feed.name <> ALL ($2))
  AND ($3::bigint[] IS NULL OR answer.id = ANY ($3)) AND answer.id < $4
ORDER BY answer.id DESC LIMIT $5
