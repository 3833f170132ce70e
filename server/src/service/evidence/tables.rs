//! The pack's spreadsheets. Each query goes through `Period::query`.

use crate::db::sql;

pub(super) const REVIEWS: &str = sql!("evidence/reviews");
pub(super) const DELIVERIES: &str = sql!("evidence/deliveries");
pub(super) const IN_TRANSIT: &str = sql!("evidence/in_transit");
pub(super) const FILES: &str = sql!("evidence/files");

pub(super) const ALL: [(&str, &str); 13] = [
    ("deliveries.csv", DELIVERIES),
    ("manifest.csv", "SELECT * FROM reporting.manifest WHERE load_id IN (TABLE asked) ORDER BY load_id"),
    ("amounts.csv", sql!("evidence/amounts")),
    (
        "approvals.csv",
        concat!(
            sql!("evidence/approvals"),
            "WHERE review_id IN (",
            sql!("evidence/reviews"),
            ") ORDER BY review_id, decided_at"
        ),
    ),
    ("balances.csv", sql!("evidence/balances")),
    ("gaps.csv", sql!("evidence/gaps")),
    ("waivers.csv", sql!("evidence/waivers")),
    ("excuses.csv", sql!("evidence/excuses")),
    ("archived.csv", sql!("evidence/archivings")),
    ("feed-versions.csv", sql!("evidence/feed_versions")),
    ("periods.csv", sql!("evidence/periods")),
    ("restatements.csv", sql!("evidence/restatements")),
    ("roles.csv", sql!("evidence/roles")),
];

pub(super) const OF_TIES: [(&str, &str); 2] = [("ties.csv", sql!("evidence/ties")), ("in-transit.csv", IN_TRANSIT)];
