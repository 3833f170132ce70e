//! The tables against a replay of the trail. Each pair of queries gives an `id` and a `state`.

use serde_json::Value as Json;
use sqlx::{AssertSqlSafe, PgConnection};

use super::{Finding, Progress, Scope, guarded};
use crate::domain::ids::LoadId;
use crate::domain::wording::quoted;
use crate::service::Result;

struct Ledger {
    noun: &'static str,
    told: &'static str,
    held: &'static str,
}

const LOAD: Ledger = Ledger {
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
               'feed', feed.name, 'sender', sender.name, 'counted_from', began.at, 'counted_until', ceased.at) AS state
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
               'kind', min(after ->> 'kind'), 'makers', min(after ->> 'makers')::jsonb,
               'state', (array_agg(after -> 'state' ORDER BY seq DESC) FILTER (WHERE after ? 'state'))[1],
               'version', max((after ->> 'version')::integer),
               'decisions', jsonb_agg(jsonb_build_array(actor, after -> 'as', after -> 'version', after -> 'comment',
                                                        (after ->> 'decided_at')::timestamptz) ORDER BY seq)
                            FILTER (WHERE after ? 'decided_at')) AS state
           FROM event WHERE starts_with(action, 'review_') OR action = 'approval_given' GROUP BY review_id",
    held: "SELECT id::text, to_jsonb(review) || jsonb_build_object(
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
    held: "SELECT feed.name || ', version ' || text.version AS id, to_jsonb(text) || jsonb_build_object('author', users.name) AS state
           FROM loadgate.feed_versions text JOIN loadgate.feeds feed ON feed.id = feed_id JOIN loadgate.users ON users.id = applied_by",
};

const WAIVER: Ledger = Ledger {
    noun: "Waiver",
    told: "SELECT after ->> 'waiver_id' AS id, jsonb_build_object(
               'vendor_key', min(vendor_key), 'until', min(after ->> 'until'), 'ended', count(*) > 1,
               'comment', min(after ->> 'comment') FILTER (WHERE action = 'waiver_granted')) AS state
           FROM event WHERE starts_with(action, 'waiver_') GROUP BY 1",
    held: "SELECT id::text, to_jsonb(waiver) || jsonb_build_object('ended', ended_at IS NOT NULL) AS state FROM loadgate.waivers waiver",
};

const EXCUSE: Ledger = Ledger {
    noun: "Excuse",
    told: "SELECT after ->> 'excuse_id' AS id, jsonb_build_object(
               'vendor_key', min(vendor_key), 'first_day', min(after ->> 'from'), 'last_day', min(after ->> 'to'), 'revoked', count(*) > 1) AS state
           FROM event WHERE action IN ('delivery_excused', 'vendor_retired', 'excuse_revoked') GROUP BY 1",
    held: "SELECT id::text, to_jsonb(excuse) || jsonb_build_object('revoked', revoked_at IS NOT NULL) AS state FROM loadgate.excuses excuse",
};

const PERIOD: Ledger = Ledger {
    noun: "Period",
    told: "SELECT after ->> 'period_id' AS id, jsonb_build_object(
               'first_day', min(after ->> 'from'), 'last_day', min(after ->> 'to'), 'reopened', bool_or(action = 'period_reopened'),
               'totals', (min(after ->> 'totals') FILTER (WHERE action = 'period_closed'))::jsonb,
               'restatements', jsonb_agg(after -> 'totals' ORDER BY seq) FILTER (WHERE action = 'period_restated')) AS state
           FROM event WHERE starts_with(action, 'period_') GROUP BY 1",
    held: "SELECT id::text, to_jsonb(period) || jsonb_build_object('reopened', reopened_at IS NOT NULL, 'restatements',
               (SELECT jsonb_agg(totals ORDER BY at) FROM loadgate.restatements WHERE period_id = period.id)) AS state
           FROM loadgate.periods period",
};

const USER: Ledger = Ledger {
    noun: "User",
    told: "SELECT after ->> 'user' AS id, jsonb_build_object(
               'role', (array_agg(after -> 'role' ORDER BY seq DESC))[1], 'disabled', bool_or(action = 'user_disabled')) AS state
           FROM event WHERE action IN ('user_added', 'role_changed', 'user_disabled') GROUP BY 1",
    held: "SELECT name AS id, jsonb_build_object('role', role, 'disabled', disabled_at IS NOT NULL) AS state FROM loadgate.people",
};

const LEDGERS: [Ledger; 7] = [LOAD, REVIEW, FEED_VERSION, WAIVER, EXCUSE, PERIOD, USER];

pub(super) async fn check(db: &mut PgConnection, scope: &Scope, progress: Progress<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (ledger, done) in LEDGERS.iter().zip(0..) {
        progress("the replay", done, LEDGERS.len() as u64);
        let what = format!("The {}s", ledger.noun.to_lowercase());
        findings.extend(guarded(db, &what, async |db| compare(db, ledger, scope).await).await?);
    }
    Ok(findings)
}

/// Only what the trail tells is compared, so that a table may gain columns.
async fn compare(db: &mut PgConnection, Ledger { noun, told, held }: &Ledger, scope: &Scope) -> Result<Vec<Finding>> {
    let statement = format!(
        "WITH event AS NOT MATERIALIZED (SELECT *, body::jsonb -> 'after' AS after FROM loadgate.audit_events)
         SELECT id, told.state, held.state FROM ({told}) told FULL JOIN ({held}) held USING (id)
         WHERE told.state IS NULL OR held.state IS NULL
            OR EXISTS (SELECT FROM jsonb_each(told.state) WHERE value IS DISTINCT FROM held.state -> key)
         ORDER BY id"
    );
    let differing: Vec<(Option<String>, Option<Json>, Option<Json>)> =
        sqlx::query_as(AssertSqlSafe(statement)).fetch_all(db).await?;
    let findings = differing.into_iter().filter_map(|(id, told, held)| {
        let (id, complaint) = (id.unwrap_or_default(), complaint(told.as_ref(), held.as_ref()));
        match id.parse().ok().filter(|_| *noun == LOAD.noun) {
            // By either account of its date, or changing that would hide it.
            Some(load) => (scope.is_whole() || told.iter().chain(&held).any(|state| is_within(scope, state)))
                .then(|| Finding::of_load(LoadId(load), complaint)),
            None => Some(Finding::general(format!("{noun} {id}: {complaint}"))),
        }
    });
    Ok(findings.collect())
}

fn is_within(scope: &Scope, load: &Json) -> bool {
    let date =
        load["business_date"].as_str().or(load["received_at"].as_str()).and_then(|text| text.get(..10)?.parse().ok());
    date.zip(load["feed"].as_str()).is_none_or(|(date, feed)| scope.holds(feed, date))
}

fn complaint(told: Option<&Json>, held: Option<&Json>) -> String {
    let (Some(Json::Object(told)), Some(held)) = (told, held) else {
        return if told.is_some() {
            "the trail has it, but the database does not."
        } else {
            "the trail knows nothing of it."
        }
        .to_owned();
    };
    let shown = |value: &Json| value.as_str().map_or_else(|| value.to_string(), quoted);
    let differing = told.iter().filter(|(field, value)| held[field.as_str()] != **value);
    let each = differing.map(|(field, value)| {
        format!("its {field} is {}, but by the trail {}", shown(&held[field.as_str()]), shown(value))
    });
    each.collect::<Vec<_>>().join("; ") + "."
}
