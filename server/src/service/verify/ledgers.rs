//! What the trail tells of each kind of thing, and what the tables hold. Each query gives an `id` and a `state`.

use crate::db::sql;

pub(super) struct Ledger {
    pub noun: &'static str,
    pub told: &'static str,
    pub held: &'static str,
}

pub(super) const LOAD: Ledger =
    Ledger { noun: "Load", told: sql!("ledgers/load_told"), held: sql!("ledgers/load_held") };

pub(super) const LEDGERS: [Ledger; 14] = [
    LOAD,
    Ledger { noun: "Unusual volume", told: sql!("ledgers/volume_told"), held: sql!("ledgers/volume_held") },
    Ledger { noun: "Review", told: sql!("ledgers/review_told"), held: sql!("ledgers/review_held") },
    Ledger {
        noun: "Acknowledged arrival",
        told: sql!("ledgers/acknowledgement_told"),
        held: sql!("ledgers/acknowledgement_held"),
    },
    Ledger { noun: "Left-out load", told: sql!("ledgers/gap_told"), held: sql!("ledgers/gap_held") },
    Ledger { noun: "Explained break", told: sql!("ledgers/explanation_told"), held: sql!("ledgers/explanation_held") },
    Ledger { noun: "Explained tie", told: sql!("ledgers/tie_told"), held: sql!("ledgers/tie_held") },
    Ledger { noun: "Decrypted arrival", told: sql!("ledgers/decryption_told"), held: sql!("ledgers/decryption_held") },
    Ledger { noun: "Feed", told: sql!("ledgers/feed_version_told"), held: sql!("ledgers/feed_version_held") },
    Ledger { noun: "Archiving", told: sql!("ledgers/archiving_told"), held: sql!("ledgers/archiving_held") },
    Ledger { noun: "Waiver", told: sql!("ledgers/waiver_told"), held: sql!("ledgers/waiver_held") },
    Ledger { noun: "Excuse", told: sql!("ledgers/excuse_told"), held: sql!("ledgers/excuse_held") },
    Ledger { noun: "Period", told: sql!("ledgers/period_told"), held: sql!("ledgers/period_held") },
    Ledger { noun: "User", told: sql!("ledgers/user_told"), held: sql!("ledgers/user_held") },
];
