//! Why a load was so decided, in a sentence that stays true whatever happens to it later.

use super::history::SlotHistory;
use crate::domain::codes::{Reason, Status};
use crate::domain::decision::Decision;
use crate::domain::wording::{counted, quoted};
use crate::read::SlotSummary;

pub(super) fn explain(decision: Decision, slot: &SlotSummary, history: &SlotHistory) -> String {
    let rows = counted(slot.tally.row_count(), "row");
    let Some(other) = history.stored.iter().find(|load| Some(load.id) == decision.because_of) else {
        let place =
            slot.batch.as_ref().map_or_else(|| slot.last_row_date.to_string(), |batch| format!("batch {batch}"));
        return format!("The first valid file from {} for {place}, with {rows}.", slot.vendor);
    };
    let file = format!("{}, which arrived {}", quoted(&other.filename), other.received_at.format("%Y-%m-%d %H:%M UTC"));
    match (decision.reason, other.status) {
        (Reason::SameContent, _) if history.facts.same_as_all_counted => {
            format!("Same {rows} as the files that counted, taken together. Not counted again.")
        }
        (Reason::SameContent, Status::Accepted) => format!("Same {rows} as {file}. Not counted again."),
        (Reason::SameContent, _) => {
            format!("Same {rows} as {file} and was held for review. That review decides for both.")
        }
        (Reason::RejectedBefore, _) => format!("Same {rows} as {file} and was rejected. Send a corrected file."),
        (Reason::Reverts, _) => {
            format!("Held for review: it would bring back the rows of {file} and no longer counted.")
        }
        _ => format!("Held for review: its rows differ from those of {file}."),
    }
}
