//! Why a load was so decided, in a sentence that stays true whatever happens to it later.

use super::flags::Reason;
use super::quarantine::Reopening;
use super::questions::Rejection;
use super::sameness::StoredLoad;
use crate::decide::planned_load::PlannedLoad;
use crate::feed::Pattern;
use crate::read::SlotSummary;
use crate::review::REJECTION;
use crate::{KeyStatus, Status, counted, quoted};

pub(super) fn explain(load: &PlannedLoad<'_>, reopening: Option<Reopening<'_>>) -> String {
    let said = why(load, reopening);
    match &load.kept_out_note {
        Some(note) => format!("{said} {note}"),
        None => said,
    }
}

fn why(load: &PlannedLoad<'_>, reopening: Option<Reopening<'_>>) -> String {
    let PlannedLoad { history, decision, flags, .. } = load;
    let slot = load.slot();
    let rows = counted(slot.tally.row_count(), "row");
    if let (Reason::Reopened, Some(reopening)) = (decision.reason, reopening) {
        return format!("Held for review: {} had it read again, saying: “{}”", reopening.by, reopening.comment);
    }
    let name = |id| quoted(history.stored.iter().find(|old| old.id == id).map_or("", |old| &old.filename));
    match load.facts.rejection.filter(|_| load.waits()) {
        Some(Rejection::AskedOnceMore(twin)) => {
            return format!(
                "Held for review: the same rows were rejected in {}, but the vendor still sends them. If they are \
                 rejected again, they stay out.",
                name(twin)
            );
        }
        Some(Rejection::OfAnotherFile(twin)) => {
            return format!(
                "Held for review: these are the rows of {}, which was rejected, but the two files differ on other \
                 days.",
                name(twin)
            );
        }
        _ => {}
    }
    if let Some(said) = by_pattern(load) {
        return said;
    }
    let Some(other) = history.stored.iter().find(|load| Some(load.id) == decision.because_of) else {
        let waived =
            if slot.key_status == KeyStatus::Waived { " It lacks its key, which a waiver allows." } else { "" };
        return match flags.first() {
            Some(flag) => format!("Held for review. {}", flag.message),
            None if load.waits() => "Held for review: the review that had these rows closed without them.".to_owned(),
            None => format!("The first valid file for {slot}, with {rows}.{waived}"),
        };
    };
    let file = format!("{}, which arrived {}", quoted(&other.filename), other.received_at.format("%Y-%m-%d %H:%M UTC"));
    match (decision.reason, other.status) {
        (Reason::SameContent, _) if load.facts.same_as_all_counted && history.counted().count() > 1 => {
            format!("Same {rows} as the files that counted, taken together. Not counted again.")
        }
        (Reason::SameContent, Status::Accepted) => format!("Same {rows} as {file}. Not counted again."),
        (Reason::SameContent, _) if load.facts.awaited_as == Some(other.id) => {
            format!("Its {rows} stand in {file} and was held for review. That review decides for both.")
        }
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

/// `action` is that of the decision which kept rows out.
pub fn kept_out(user: &str, action: &str, has_lines: bool, why: &str) -> String {
    let act = match action {
        REJECTION => "rejected",
        _ if has_lines => "left out",
        _ => "withdrew",
    };
    format!("Earlier, {user} {act} such a row, because: “{why}”")
}

/// For rows that a file repeats.
pub(super) fn repeated(load: &PlannedLoad<'_>, rows: &SlotSummary) -> String {
    let all = counted(rows.tally.row_count(), "row");
    let uncounted = load.sifted.as_ref().map_or(0, |sifted| sifted.found.uncounted_lines.len());
    match load.facts.overlap.and_then(|facts| facts.rests_on) {
        None => format!("{all} of {rows} counted already. Not counted again."),
        Some((_, Reason::Contained)) => {
            format!(
                "{all} of {rows} had come before, and {uncounted} of them awaited review. That review decides for \
                 both files."
            )
        }
        Some(_) => format!("{all} of {rows} had come before. What people have rejected twice stays out."),
    }
}

pub(super) fn in_place_of(old: &StoredLoad, rows: u64) -> String {
    let more = match rows.saturating_sub(old.row_count as u64) {
        0 => String::new(),
        more => format!(", and {more} more"),
    };
    format!(
        "Held for review: it has the rows of {}, which awaited review{more}. It waits in their place.",
        quoted(&old.filename)
    )
}

fn by_pattern(load: &PlannedLoad<'_>) -> Option<String> {
    let slot = load.slot();
    match (load.decision.status, load.decision.reason) {
        (_, Reason::Adds) if load.facts.follows_on => Some(format!(
            "A further statement for {slot}, with {}. It opens where the one before closed.",
            counted(slot.tally.row_count(), "row")
        )),
        (_, Reason::Adds) => Some(format!("It adds {} to {slot}.", counted(slot.tally.row_count(), "new row"))),
        (_, Reason::Contained) => Some(repeated(load, slot)),
        (_, Reason::RejectedBefore) if !matches!(load.facts.rejection, Some(Rejection::Stands(_))) => {
            Some(repeated(load, slot))
        }
        (_, Reason::OlderFile) => {
            Some(format!("This file came before, and later ones have added to it. {}", repeated(load, slot)))
        }
        (Status::CorrectionPending, Reason::ContentDiffers | Reason::RowsChanged) => {
            let facts = load.facts.overlap.filter(|facts| {
                facts.pattern == Pattern::Increments || facts.has_known_key || load.history.counted().count() > 0
            })?;
            let flag = || Some(format!("Held for review. {}", load.flags.first()?.message));
            facts.question().map(|question| format!("Held for review: for {slot}, {question}.")).or_else(flag)
        }
        (Status::CorrectionPending, reason) => {
            Some(format!("Held for review. {}", load.flags.iter().find(|flag| flag.flag == reason)?.message))
        }
        _ => None,
    }
}
