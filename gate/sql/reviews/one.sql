-- As it stood at the moment $2, at which it was open; or else as it stands.
WITH own AS MATERIALIZED (
    SELECT * FROM loadgate.loads load
    WHERE review_id = $1
      AND CASE WHEN $2::timestamptz IS NULL THEN NOT EXISTS (SELECT FROM loadgate.loads WHERE id = load.superseded_by AND review_id = $1)
               ELSE loadgate.is_pending(loadgate.past_status(id, $2)) END
)
SELECT array(SELECT id FROM own) AS "loads!",
       array(SELECT id FROM loadgate.loads WHERE review_id = $1 AND id NOT IN (SELECT id FROM own)
               AND reading_id = (SELECT reading_id FROM loadgate.loads WHERE review_id = $1 ORDER BY id LIMIT 1)) AS "raised_by!",
       array(SELECT old_id FROM own, LATERAL (SELECT * FROM loadgate.rivals WHERE new_id = own.id OFFSET 0) old
             WHERE (against IS NULL OR $2 IS NOT NULL)
               AND loadgate.counts_at(old_id, old_status, $2)) AS "displaced!",
       feed.name AS feed, kind AS "kind: Sql<ReviewKind>", state AS "state: Sql<ReviewState>", review.version,
       opened_at,
       against, load_id, period_id, reason, without_lines, toml, feed_version, answer_id, ends,
       (SELECT toml FROM loadgate.feed_versions
        WHERE (feed_id, version) = (review.feed_id, review.feed_version)) AS replaced_toml,
       array(SELECT DISTINCT other.id FROM own
             JOIN loadgate.slots own_slot ON own_slot.id = own.slot_id
             JOIN loadgate.loads other ON (other.feed_id, other.vendor_key) = (own.feed_id, own.vendor_key)
             JOIN loadgate.slots slot ON slot.id = other.slot_id
             WHERE kind = 'CORRECTION' AND other.reason = 'ADJUSTMENT'
               AND (other.business_date = ANY (loadgate.dates_of(own.first_row_date, own.business_date, own.row_dates))
                    OR slot.key = 'adjustment ' || other.arrival_id || ' of ' || own_slot.key
                    OR own.flag_notes @> jsonb_build_array(jsonb_build_object('load_id', other.id))
                    OR other.flag_notes @> jsonb_build_array(jsonb_build_object('load_id', own.id)))
               AND loadgate.counts_at(other.id, other.status, moment)) AS "adjustments!",
       array(SELECT other.id FROM loadgate.loads own
           JOIN loadgate.loads other USING (feed_id, vendor_key, business_date)
             WHERE own.id IN (SELECT review.load_id UNION ALL
                              SELECT id FROM loadgate.loads WHERE kind = 'ADJUSTMENT' AND review_id = review.id)
               AND other.id <> own.id AND other.review_id IS DISTINCT FROM review.id
               AND loadgate.counts_at(other.id, other.status, moment)) AS "beside!",
       (SELECT count(*) FROM loadgate.loads WHERE id <> review.load_id
           AND reading_id = (SELECT reading_id FROM loadgate.loads WHERE id = review.load_id)) AS "other_load_count!",
       (SELECT max(other.id) FROM own JOIN loadgate.loads other USING (slot_id)
        JOIN loadgate.count_changes began ON began.load_id = other.id AND began.counts
        WHERE other.review_id <> review.id AND began.at <= coalesce(moment + interval '1 microsecond', 'infinity')
          AND began.at >= greatest(opened_at, (SELECT received_at FROM loadgate.arrivals WHERE id = own.arrival_id))
          AND (own.pattern IS DISTINCT FROM 'increments' OR own.id = ANY (other.key_sharers)
               OR other.id = ANY (own.key_sharers))) AS approved_meanwhile,
       -- A later file of increments is no resend of this one.
       (SELECT max(bearer.id) FROM loadgate.review_rivals rival JOIN loadgate.loads bearer ON bearer.id = bearer_id
        WHERE rival.review_id = review.id AND bearer.pattern IS DISTINCT FROM 'increments'
          AND bearer.arrival_id > coalesce((SELECT max(arrival_id) FROM own), 0)) AS arrived_meanwhile,
       array(SELECT jsonb_build_object('user', author.name, 'comment', comment, 'at', at)
             FROM loadgate.review_comments said JOIN loadgate.users author ON author.id = said.user_id
             WHERE review_id = review.id ORDER BY said.id) AS "comments!: Vec<Json<Comment>>",
       array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name) AS "makers!"
FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = review.feed_id,
LATERAL (SELECT coalesce($2, CASE state
        WHEN 'OPEN' THEN NULL
        WHEN 'LAPSED' THEN (SELECT max(at) FROM loadgate.audit_events WHERE review_id = $1 AND action = 'review_lapsed')
        ELSE (SELECT max(decided_at) FROM loadgate.review_decisions WHERE review_id = $1)
    END - interval '1 microsecond') AS moment) decided
WHERE review.id = $1
