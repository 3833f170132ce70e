//! The pack's spreadsheets. Each query goes through `Period::query`.

use crate::db::sql;

pub(super) const REVIEWS: &str = sql!("audit/evidence/reviews");
pub(super) const DELIVERIES: &str = sql!("audit/evidence/deliveries");
pub(super) const IN_TRANSIT: &str = sql!("audit/evidence/in_transit");
pub(super) const ANSWERS: &str = sql!("audit/evidence/answers");
const PERIODS: &str = sql!("audit/evidence/periods");
pub(super) const RESTATEMENTS: &str = sql!("audit/evidence/restatements");
pub(super) const TIES: &str = sql!("audit/evidence/ties");
pub(super) const ERASURES: &str = sql!("audit/evidence/erasures");
pub(super) const FILES: &str = sql!("audit/evidence/files");

const ALL: [(&str, &str); 13] = [
    ("deliveries.csv", DELIVERIES),
    ("manifest.csv", sql!("audit/evidence/manifest")),
    ("amounts.csv", sql!("audit/evidence/amounts")),
    (
        "approvals.csv",
        concat!(
            sql!("audit/evidence/approvals"),
            "WHERE review_id IN (",
            sql!("audit/evidence/reviews"),
            ") ORDER BY review_id, decided_at"
        ),
    ),
    ("balances.csv", sql!("audit/evidence/balances")),
    ("gaps.csv", sql!("audit/evidence/gaps")),
    ("waivers.csv", sql!("audit/evidence/waivers")),
    ("excuses.csv", sql!("audit/evidence/excuses")),
    ("archived.csv", sql!("audit/evidence/archivings")),
    ("feed-versions.csv", sql!("audit/evidence/feed_versions")),
    ("restatements.csv", RESTATEMENTS),
    ("erased.csv", ERASURES),
    ("roles.csv", sql!("audit/evidence/roles")),
];

/// Each with its query. What tells of a tie tells of the other feed's money.
pub(super) fn for_one_who(sees_ties: bool) -> impl Iterator<Item = (&'static str, String)> {
    let of_ties = [("ties.csv", TIES), ("in-transit.csv", IN_TRANSIT)].into_iter().filter(move |_| sees_ties);
    let of_items =
        [("open-items.csv", sql!("audit/evidence/open_items")), ("answers.csv", ANSWERS)].map(|(name, query)| {
            (name, format!("SELECT * FROM ({query}) listed WHERE {sees_ties} OR kind <> 'TIE' ORDER BY first_day, 1"))
        });
    let open_items =
        if sees_ties { "blockers" } else { r#"jsonb_path_query_array(blockers, '$[*] ? (@.kind != "TIE")')"# };
    let periods = ("periods.csv", PERIODS.replace("blockers", open_items));
    ALL.into_iter().chain(of_ties).map(|(name, query)| (name, query.to_owned())).chain(of_items).chain([periods])
}
