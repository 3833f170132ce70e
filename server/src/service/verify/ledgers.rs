//! What the trail tells of each kind of thing, and what the tables hold. Each query gives an `id` and a `state`.

pub(super) struct Ledger {
    pub noun: &'static str,
    pub told: &'static str,
    pub held: &'static str,
}

pub(super) const LOAD: Ledger = Ledger {
    noun: "Load",
    told: "SELECT decided.load_id::text AS id,
               decided.after || '{\"is_addition\": false, \"superseded_by\": null}' || coalesce(life.last_move, '{}') || received.after
               || jsonb_build_object('feed', decided.feed, 'arrival_id', decided.arrival_id, 'sender', received.actor,
                                     'received_at', (received.after ->> 'received_at')::timestamptz,
                                     'counted_from', life.counted_from, 'counted_until', life.counted_until) AS state
           FROM event decided
           JOIN (SELECT load_id, (array_agg(after ORDER BY seq DESC) FILTER (WHERE action <> 'load_decided'))[1] AS last_move,
                        min(at) FILTER (WHERE after ->> 'status' = 'ACCEPTED') AS counted_from,
                        min(at) FILTER (WHERE action IN ('load_superseded', 'load_withdrawn')) AS counted_until
                 FROM event WHERE starts_with(action, 'load_') GROUP BY load_id) life USING (load_id)
           LEFT JOIN event received ON received.action = 'arrival_received' AND received.arrival_id = decided.arrival_id
           WHERE decided.action = 'load_decided'",
    held: "SELECT load.id::text, to_jsonb(arrival) || to_jsonb(load) || jsonb_build_object(
               'feed', feed.name, 'sender', sender.name, 'counted_from', began.at, 'counted_until', ceased.at,
               'filed_under', (SELECT jsonb_build_object('vendor_key', vendor_key, 'business_date', business_date) FROM loadgate.quarantines
                               WHERE (load_id, feed_id, arrival_id, reading_id, reason, file_sha256, received_at, received_on)
                                   = (load.id, load.feed_id, arrival.id, load.reading_id, load.reason, arrival.file_sha256,
                                      arrival.received_at, (arrival.received_at AT TIME ZONE 'UTC')::date))) AS state
           FROM loadgate.loads load
           LEFT JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
           LEFT JOIN loadgate.users sender ON sender.id = arrival.sender_id
           LEFT JOIN loadgate.feeds feed ON feed.id = load.feed_id
           LEFT JOIN loadgate.count_changes began ON began.load_id = load.id AND began.counts
           LEFT JOIN loadgate.count_changes ceased ON ceased.load_id = load.id AND NOT ceased.counts",
};

const REVIEW: Ledger = Ledger {
    noun: "Review",
    told: "SELECT review_id::text AS id, jsonb_build_object(
               'feed', min(feed), 'kind', min(after ->> 'kind'), 'reason', min(after ->> 'comment') FILTER (WHERE action = 'review_opened'),
               'load_id', min(after ->> 'load_id')::bigint, 'period_id', min(after ->> 'period_id')::bigint,
               'against', (array_agg(after -> 'against') FILTER (WHERE action IN ('review_approved', 'review_rejected')))[1],
               'comments', jsonb_agg(jsonb_build_array(actor, after -> 'comment') ORDER BY seq) FILTER (WHERE action = 'review_commented'),
               'makers', min(after ->> 'makers')::jsonb,
               'state', (array_agg(after -> 'state' ORDER BY seq DESC) FILTER (WHERE after ? 'state'))[1],
               'version', max((after ->> 'version')::integer),
               'decisions', jsonb_agg(jsonb_build_array(actor, after -> 'as', after -> 'version', after -> 'comment',
                                                        (after ->> 'decided_at')::timestamptz) ORDER BY seq)
                            FILTER (WHERE after ? 'decided_at')) AS state
           FROM event WHERE starts_with(action, 'review_') OR action = 'approval_given' GROUP BY review_id",
    held: "SELECT id::text, to_jsonb(review) || jsonb_build_object(
               'feed', (SELECT name FROM loadgate.feeds WHERE id = feed_id), 'against', CASE WHEN state <> 'LAPSED' THEN against END,
               'comments', (SELECT jsonb_agg(jsonb_build_array(name, comment) ORDER BY said.id)
                            FROM loadgate.review_comments said JOIN loadgate.users ON users.id = user_id WHERE review_id = review.id),
               'makers', array(SELECT name FROM loadgate.users WHERE id = ANY (maker_ids) ORDER BY name),
               'decisions', (SELECT jsonb_agg(jsonb_build_array(name, action, version, comment, decided_at) ORDER BY decision.id)
                             FROM loadgate.review_decisions decision JOIN loadgate.users ON users.id = user_id
                             WHERE review_id = review.id)) AS state
           FROM loadgate.reviews review",
};

const FEED_VERSION: Ledger = Ledger {
    noun: "Feed",
    told: "SELECT feed || ', version ' || (after ->> 'version') AS id, after || jsonb_build_object('author', actor) AS state
           FROM event WHERE action = 'feed_applied'",
    held: "SELECT feed.name || ', version ' || text.version AS id, to_jsonb(text)
               || jsonb_build_object('author', users.name, 'expects', loadgate.expectations(feed_id, text.version)) AS state
           FROM loadgate.feed_versions text JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = applied_by",
};

const WAIVER: Ledger = Ledger {
    noun: "Waiver",
    told: "SELECT after ->> 'waiver_id' AS id, jsonb_build_object(
               'feed', min(feed), 'vendor_key', min(vendor_key), 'until', min(after ->> 'until'), 'ended', count(*) > 1,
               'author', (array_agg(actor ORDER BY seq))[1], 'comment', (array_agg(after -> 'comment' ORDER BY seq))[1]) AS state
           FROM event WHERE starts_with(action, 'waiver_') GROUP BY 1",
    held: "SELECT waiver.id::text, to_jsonb(waiver) || jsonb_build_object('feed', feed.name, 'author', users.name, 'ended', ended_at IS NOT NULL) AS state
           FROM loadgate.waivers waiver JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = granted_by",
};

const EXCUSE: Ledger = Ledger {
    noun: "Excuse",
    told: "SELECT after ->> 'excuse_id' AS id, jsonb_build_object(
               'feed', min(feed), 'vendor_key', min(vendor_key), 'first_day', min(after ->> 'from'), 'last_day', min(after ->> 'to'),
               'author', (array_agg(actor ORDER BY seq))[1], 'comment', (array_agg(after -> 'comment' ORDER BY seq))[1], 'revoked', count(*) > 1) AS state
           FROM event WHERE action IN ('delivery_excused', 'vendor_retired', 'excuse_revoked') GROUP BY 1",
    held: "SELECT excuse.id::text, to_jsonb(excuse) || jsonb_build_object('feed', feed.name, 'author', users.name, 'revoked', revoked_at IS NOT NULL) AS state
           FROM loadgate.excuses excuse JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = given_by",
};

const PERIOD: Ledger = Ledger {
    noun: "Period",
    told: "SELECT after ->> 'period_id' AS id, jsonb_build_object(
               'feed', min(feed), 'first_day', min(after ->> 'from'), 'last_day', min(after ->> 'to'), 'reopened', bool_or(action = 'period_reopened'),
               'author', (array_agg(actor ORDER BY seq))[1], 'comment', min(after ->> 'comment'), 'totals', (array_agg(after -> 'totals' ORDER BY seq))[1],
               'restatements', jsonb_agg(jsonb_build_array(review_id, after -> 'totals') ORDER BY review_id) FILTER (WHERE action = 'period_restated')) AS state
           FROM event WHERE starts_with(action, 'period_') GROUP BY 1",
    held: "SELECT period.id::text, to_jsonb(period) || jsonb_build_object(
               'feed', feed.name, 'author', users.name, 'reopened', reopened_at IS NOT NULL, 'restatements',
               (SELECT jsonb_agg(jsonb_build_array(review_id, totals) ORDER BY review_id) FROM loadgate.restatements WHERE period_id = period.id)) AS state
           FROM loadgate.periods period JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = closed_by",
};

const ACKNOWLEDGEMENT: Ledger = Ledger {
    noun: "Acknowledged arrival",
    told: "SELECT arrival AS id, jsonb_build_object('acknowledgements', jsonb_agg(DISTINCT jsonb_build_array(actor, after -> 'comment'))) AS state
           FROM event, jsonb_array_elements_text(coalesce(after -> 'arrivals', jsonb_build_array(arrival_id))) arrival
           WHERE action IN ('quarantine_acknowledged', 'volume_acknowledged') GROUP BY 1",
    held: "SELECT arrival_id::text AS id, jsonb_build_object('acknowledgements', jsonb_agg(DISTINCT jsonb_build_array(name, comment))) AS state
           FROM loadgate.acknowledgements JOIN loadgate.loads ON loads.id = load_id JOIN loadgate.users ON users.id = user_id GROUP BY 1",
};

const USER: Ledger = Ledger {
    noun: "User",
    told: "SELECT after ->> 'user' AS id, jsonb_build_object(
               'role', (array_agg(after -> 'role' ORDER BY seq DESC) FILTER (WHERE after ? 'role'))[1],
               'email', (array_agg(after -> 'email' ORDER BY seq DESC) FILTER (WHERE after ? 'email'))[1],
               'issuer', (array_agg(after -> 'issuer' ORDER BY seq DESC) FILTER (WHERE after ? 'issuer'))[1],
               'subject', (array_agg(after -> 'subject' ORDER BY seq DESC) FILTER (WHERE after ? 'subject'))[1],
               'disabled', bool_or(action = 'user_disabled')) AS state
           FROM event WHERE action IN ('user_added', 'role_changed', 'email_changed', 'identity_linked', 'identity_unlinked', 'user_disabled')
           GROUP BY 1",
    held: "SELECT name AS id, jsonb_build_object(
               'role', role, 'email', email, 'issuer', issuer, 'subject', subject, 'disabled', disabled_at IS NOT NULL) AS state
           FROM loadgate.people",
};

pub(super) const LEDGERS: [Ledger; 8] = [LOAD, REVIEW, ACKNOWLEDGEMENT, FEED_VERSION, WAIVER, EXCUSE, PERIOD, USER];
