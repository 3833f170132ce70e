//! Why a load was so decided, in a sentence that stays true whatever happens to it later.

use super::flags::Reason;
use super::quarantine::Reopening;
use crate::decide::planned_load::PlannedLoad;
use crate::{KeyStatus, Status, counted, quoted};

pub(super) fn explain(load: &PlannedLoad<'_>, reopening: Option<Reopening<'_>>) -> String {
    let PlannedLoad { slot, history, decision, flags, .. } = load;
    let rows = counted(slot.tally.row_count(), "row");
    if let (Reason::Reopened, Some(reopening)) = (decision.reason, reopening) {
        return format!("Held for review: {} had it read again, saying: {}", reopening.by, reopening.comment);
    }
    let twin =
        history.facts.earlier.iter().find(|other| other.same_content && load.facts.other_editions.contains(&other.id));
    if let Some(twin) = history
        .stored
        .iter()
        .find(|other| decision.status.stores_rows() && twin.is_some_and(|twin| twin.id == other.id))
    {
        let fate = if twin.status == Status::Rejected { "was rejected" } else { "awaited review" };
        return format!(
            "Held for review: these are the rows of {}, which {fate}, but the two files differ on other days.",
            quoted(&twin.filename)
        );
    }
    let Some(other) = history.stored.iter().find(|load| Some(load.id) == decision.because_of) else {
        let waived =
            if slot.key_status == KeyStatus::Waived { " It lacks its key, which a waiver allows." } else { "" };
        return match flags.first() {
            Some(flag) => format!("Held for review. {}", flag.message),
            None => format!("The first valid file for {slot}, with {rows}.{waived}"),
        };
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
