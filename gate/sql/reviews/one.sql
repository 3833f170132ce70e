SELECT feed.name AS feed, kind AS "kind: Sql<ReviewKind>", state AS "state: Sql<ReviewState>", review.version,
       opened_at,
       against, load_id, period_id, reason, without_lines, toml, feed_version,
       (SELECT toml FROM loadgate.feed_versions
        WHERE (feed_id, version) = (review.feed_id, review.feed_version)) AS replaced_toml,
       array(SELECT DISTINCT other.id FROM loadgate.loads own JOIN loadgate.slots own_slot ON own_slot.id = own.slot_id
             JOIN loadgate.loads other ON (other.feed_id, other.vendor_key) = (own.feed_id, own.vendor_key)
             JOIN loadgate.slots slot ON slot.id = other.slot_id
             WHERE kind = 'CORRECTION' AND own.review_id = review.id AND other.reason = 'ADJUSTMENT'
               AND slot.key = 'adjustment ' || other.arrival_id || ' of ' || own_slot.key
               AND loadgate.counts(loadgate.status_at(other.id, other.status, moment))) AS "adjustments!",
       array(SELECT other.id FROM loadgate.loads own
           JOIN loadgate.loads other USING (feed_id, vendor_key, business_date)
             WHERE own.id IN (SELECT review.load_id UNION ALL
                              SELECT id FROM loadgate.loads WHERE kind = 'ADJUSTMENT' AND review_id = review.id)
               AND other.id <> own.id
               AND loadgate.counts(loadgate.status_at(other.id, other.status, moment))) AS "beside!",
       (SELECT count(*) FROM loadgate.loads WHERE id <> review.load_id
           AND reading_id = (SELECT reading_id FROM loadgate.loads WHERE id = review.load_id)) AS "other_load_count!",
       (SELECT max(bearer_id) FROM loadgate.review_rivals WHERE review_id = review.id) AS rival,
       array(SELECT jsonb_build_object('user', author.name, 'comment', comment, 'at', at)
             FROM loadgate.review_comments said JOIN loadgate.users author ON author.id = said.user_id
             WHERE review_id = review.id ORDER BY said.id) AS "comments!: Vec<Json<Comment>>",
       array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name) AS "makers!"
FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = review.feed_id,
LATERAL (SELECT max(decided_at) - interval '1 microsecond' AS moment FROM loadgate.review_decisions
         WHERE review_id = review.id AND NOT loadgate.is_open(state)) decided
WHERE review.id = $1
