CREATE OR REPLACE VIEW loadgate.approvals AS
SELECT review.id AS review_id,
       feed.name AS feed,
       review.kind,
       review.state,
       array(SELECT name FROM loadgate.users WHERE id = ANY (review.maker_ids) ORDER BY name) AS makers,
       person.name AS decided_by,
       decision.decided_at,
       decision.action,
       decision.comment,
       decision.version,
       decision.version <> review.version AS is_lapsed,
       array(SELECT id FROM loadgate.loads WHERE review_id = review.id
             UNION ALL SELECT review.load_id WHERE review.load_id IS NOT NULL ORDER BY 1) AS load_ids
FROM loadgate.review_decisions decision
JOIN loadgate.reviews review ON review.id = decision.review_id
JOIN loadgate.feeds feed ON feed.id = review.feed_id
JOIN loadgate.users person ON person.id = decision.user_id;

CREATE OR REPLACE VIEW reporting.approvals WITH (security_barrier) AS
SELECT * FROM loadgate.approvals WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds));
