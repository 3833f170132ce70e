//! Why a load was so decided, in a sentence that stays true whatever happens to it later.

use super::flags::Reason;
use super::quarantine::Reopening;
use crate::decide::planned_load::PlannedLoad;
use crate::feed::Pattern;
use crate::read::SlotSummary;
use crate::{KeyStatus, Status, counted, quoted};

pub(super) fn explain(load: &PlannedLoad<'_>, reopening: Option<Reopening<'_>>) -> String {
    let PlannedLoad { history, decision, flags, .. } = load;
    let slot = load.slot();
    let rows = counted(slot.tally.row_count(), "row");
    if let (Reason::Reopened, Some(reopening)) = (decision.reason, reopening) {
        return format!("Held for review: {} had it read again, saying: {}", reopening.by, reopening.comment);
    }
    if let Some(said) = by_pattern(load) {
        return said;
    }
    let twin =
        history.facts.earlier.iter().find(|other| other.same_content && load.facts.of_other_files.contains(&other.id));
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
        (Reason::SameContent, _) if load.facts.same_as_all_counted && history.counted().count() > 1 => {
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
        _ if load.facts.follows_on => format!(
            "Held for review. {} It opens where {file} closed, so if it is right, approve it as an addition.",
            flags.first().map_or("", |flag| &flag.message)
        ),
        _ => match slot
            .balances
            .as_ref()
            .zip(other.balances.as_ref())
            .filter(|_| slot.content.is_same_as(&other.content))
        {
            Some((new, old)) => format!(
                "Held for review: it has the rows of {file}, but opens at {} where that opened at {}.",
                new.opening.grouped(),
                old.opening.grouped()
            ),
            None => format!("Held for review: its rows differ from those of {file}."),
        },
    }
}

pub(super) fn contained(slot: &SlotSummary) -> String {
    format!("{} of {slot} counted already. Not counted again.", counted(slot.tally.row_count(), "row"))
}

fn by_pattern(load: &PlannedLoad<'_>) -> Option<String> {
    let slot = load.slot();
    match (load.decision.status, load.decision.reason) {
        (_, Reason::Adds) if load.facts.follows_on => Some(format!(
            "A further statement for {slot}, with {}. It opens where the one before closed.",
            counted(slot.tally.row_count(), "row")
        )),
        (_, Reason::Adds) => Some(format!("It adds {} to {slot}.", counted(slot.tally.row_count(), "new row"))),
        (_, Reason::Contained) => Some(contained(slot)),
        (_, Reason::OlderFile) => {
            Some(format!("This file came before, and later ones have added to it. {}", contained(slot)))
        }
        (Status::CorrectionPending, Reason::ContentDiffers | Reason::RowsChanged) => {
            let facts = load
                .facts
                .overlap
                .filter(|facts| facts.pattern == Pattern::Increments || load.history.counted().count() > 0)?;
            let flag = || Some(format!("Held for review. {}", load.flags.first()?.message));
            facts.question().map(|question| format!("Held for review: for {slot}, {question}.")).or_else(flag)
        }
        (Status::CorrectionPending, reason) => {
            Some(format!("Held for review. {}", load.flags.iter().find(|flag| flag.flag == reason)?.message))
        }
        _ => None,
    }
}
