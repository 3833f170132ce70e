//! The pack's spreadsheets. Each query goes through `Period::query`.

/// Reviews that would put a load into the period, take one out of it, or reopen it.
macro_rules! reviews {
    () => {
        "SELECT id FROM loadgate.reviews review WHERE feed_id = $1 AND (
             id IN (SELECT review_id FROM loadgate.loads JOIN asked USING (id))
             OR EXISTS (SELECT FROM unnest(against || load_id) touched WHERE touched IN (TABLE asked))
             OR id IN (SELECT pending.review_id FROM loadgate.under_review pending JOIN loadgate.loads counted
                       ON counted.status = 'ACCEPTED' AND (counted.slot_id = pending.slot_id OR counted.id = ANY (pending.supersedes))
                       WHERE counted.id IN (TABLE asked))
             OR period_id IN (SELECT id FROM loadgate.periods WHERE first_day <= $3 AND last_day >= $2))
         ORDER BY id"
    };
}

pub(super) const REVIEWS: &str = reviews!();

pub(super) const FILES: &str = "SELECT file_sha256, min(load_file_name) FROM reporting.manifest WHERE load_id IN (TABLE asked) GROUP BY 1 ORDER BY 1";

pub(super) const DELIVERIES: &str = "SELECT vendor, business_date, state, due_at, arrival_id FROM loadgate.deliveries(
        $1, greatest($2, (SELECT least(min(day), loadgate.today()) FROM loadgate.filed_loads WHERE feed_id = $1)), least($3, loadgate.today()), NULL)";

pub(super) const ALL: [(&str, &str); 10] = [
("deliveries.csv", DELIVERIES),
    ("manifest.csv", "SELECT * FROM reporting.manifest WHERE load_id IN (TABLE asked) ORDER BY load_id"),
    (
        "amounts.csv",
        "SELECT id AS load_id, vendor, business_date, status, key AS currency, value::bigint AS row_count, (totals ->> key)::numeric AS amount
         FROM loadgate.loads JOIN asked USING (id), jsonb_each_text(currency_rows) ORDER BY id, key",
    ),
    (
        "approvals.csv",
        concat!(
            "SELECT review_id, kind, state, array_to_string(makers, ', ') AS makers, decided_by, decided_at, action, comment, version,
                    is_lapsed, array_to_string(load_ids, ', ') AS load_ids
             FROM reporting.approvals WHERE review_id IN (",
            reviews!(),
            ") ORDER BY review_id, decided_at"
        ),
    ),
    (
        "waivers.csv",
        "SELECT waiver.id AS waiver_id, vendor, until, comment, name AS granted_by, granted_at, ended_at
         FROM loadgate.waivers waiver JOIN loadgate.users ON users.id = granted_by WHERE feed_id = $1 ORDER BY waiver.id",
    ),
    (
        "excuses.csv",
        "SELECT excuse.id AS excuse_id, vendor, first_day, last_day, comment, name AS given_by, given_at, revoked_at
         FROM loadgate.excuses excuse JOIN loadgate.users ON users.id = given_by
         WHERE feed_id = $1 AND first_day <= $3 AND coalesce(last_day, $2) >= $2 ORDER BY excuse.id",
    ),
    ( "feed-versions.csv",
        "SELECT version, name AS applied_by, applied_at,
                (SELECT count(*) FROM loadgate.loads JOIN asked USING (id) WHERE feed_version = version) AS loads_in_period
         FROM loadgate.feed_versions JOIN loadgate.users ON users.id = applied_by WHERE feed_id = $1 ORDER BY version",
    ),
    (
        "periods.csv",
        "SELECT first_day, last_day, totals AS totals_at_close, comment, name AS closed_by, closed_at, reopened_at
         FROM loadgate.periods JOIN loadgate.users ON users.id = closed_by
         WHERE feed_id = $1 AND first_day <= $3 AND last_day >= $2 ORDER BY closed_at",
    ),
    (
        "restatements.csv",
        "SELECT * FROM reporting.restatements
         WHERE feed = (SELECT name FROM loadgate.feeds WHERE id = $1) AND first_day <= $3 AND last_day >= $2 ORDER BY restated_at",
    ),
    (
        "roles.csv",
        "SELECT name AS user, role, at AS held_from, held_until, actor AS given_by FROM (
             SELECT seq, at, actor, action, name, role, lead(at) OVER (PARTITION BY name ORDER BY seq) AS held_until
             FROM loadgate.audit_events,
                  LATERAL (SELECT body::jsonb #>> '{after,user}' AS name, body::jsonb #>> '{after,role}' AS role) said
             WHERE action IN ('user_added', 'role_changed', 'user_disabled')) spell
         WHERE action <> 'user_disabled' ORDER BY name, seq",
    ),
];
