//! The pack's spreadsheets. Each query goes through `Period::query`.

use crate::db::sql;

pub(super) const REVIEWS: &str = sql!("audit/evidence/reviews");
pub(super) const DELIVERIES: &str = sql!("audit/evidence/deliveries");
pub(super) const IN_TRANSIT: &str = sql!("audit/evidence/in_transit");
pub(super) const FILES: &str = sql!("audit/evidence/files");

pub(super) const ALL: [(&str, &str); 13] = [
    ("deliveries.csv", DELIVERIES),
    ("manifest.csv", "SELECT * FROM reporting.manifest WHERE load_id IN (TABLE asked) ORDER BY load_id"),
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
    ("periods.csv", sql!("audit/evidence/periods")),
    ("restatements.csv", sql!("audit/evidence/restatements")),
    ("roles.csv", sql!("audit/evidence/roles")),
];

pub(super) const OF_TIES: [(&str, &str); 2] =
    [("ties.csv", sql!("audit/evidence/ties")), ("in-transit.csv", IN_TRANSIT)];

/// Without their lines of the kind `TIE`, for those who may not see them.
pub(super) const OF_ITEMS: [(&str, &str); 2] =
    [("open-items.csv", sql!("audit/evidence/open_items")), ("answers.csv", sql!("audit/evidence/answers"))];
