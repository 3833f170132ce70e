//! What the trail tells of each kind of thing, and what the tables hold. Each query gives an `id` and a `state`.

use crate::db::sql;

pub(super) struct Ledger {
    pub noun: &'static str,
    pub told: &'static str,
    pub held: &'static str,
}

pub(super) const LOAD: Ledger =
    Ledger { noun: "Load", told: sql!("audit/ledgers/told/load"), held: sql!("audit/ledgers/held/load") };

pub(super) const LEDGERS: [Ledger; 15] = [
    LOAD,
    Ledger { noun: "Unusual volume", told: sql!("audit/ledgers/told/volume"), held: sql!("audit/ledgers/held/volume") },
    Ledger { noun: "Review", told: sql!("audit/ledgers/told/review"), held: sql!("audit/ledgers/held/review") },
    Ledger { noun: "Answer", told: sql!("audit/ledgers/told/answer"), held: sql!("audit/ledgers/held/answer") },
    Ledger {
        noun: "Settled quarantine",
        told: sql!("audit/ledgers/told/settlement"),
        held: sql!("audit/ledgers/held/settlement"),
    },
    Ledger { noun: "Span", told: sql!("audit/ledgers/told/span"), held: sql!("audit/ledgers/held/span") },
    Ledger { noun: "Left-out load", told: sql!("audit/ledgers/told/gap"), held: sql!("audit/ledgers/held/gap") },
    Ledger {
        noun: "Decrypted arrival",
        told: sql!("audit/ledgers/told/decryption"),
        held: sql!("audit/ledgers/held/decryption"),
    },
    Ledger {
        noun: "Feed",
        told: sql!("audit/ledgers/told/feed_version"),
        held: sql!("audit/ledgers/held/feed_version"),
    },
    Ledger {
        noun: "Archiving",
        told: sql!("audit/ledgers/told/archiving"),
        held: sql!("audit/ledgers/held/archiving"),
    },
    Ledger { noun: "Period", told: sql!("audit/ledgers/told/period"), held: sql!("audit/ledgers/held/period") },
    Ledger {
        noun: "Attachment",
        told: sql!("audit/ledgers/told/attachment"),
        held: sql!("audit/ledgers/held/attachment"),
    },
    Ledger {
        noun: "Erased file",
        told: sql!("audit/ledgers/told/erased_file"),
        held: sql!("audit/ledgers/held/erased_file"),
    },
    Ledger {
        noun: "Erased cells of feed",
        told: sql!("audit/ledgers/told/erased_cells"),
        held: sql!("audit/ledgers/held/erased_cells"),
    },
    Ledger { noun: "User", told: sql!("audit/ledgers/told/user"), held: sql!("audit/ledgers/held/user") },
];
