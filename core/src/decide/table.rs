//! The decision table. The first rule that applies wins.

use super::flags::Reason;
use super::overlap::{self, OverlapFacts};
use super::questions::Rejection;
use crate::feed::Pattern;
use crate::{KeyStatus, LoadId, Status};

/// What is known of a whole arrival. Rules 1 to 3 quarantine all of it or none.
#[derive(Clone, Copy, Debug)]
pub struct ArrivalFacts {
    /// Why the file breaks its feed.
    pub fault: Option<Reason>,
    pub date_mismatch: bool,
    pub key_status: KeyStatus,
    pub key_repeats: bool,
    /// It is being read again, and its last reading was not quarantined.
    pub is_reopened: bool,
    /// It rested on a review that has closed without counting its rows.
    pub is_judged_again: bool,
}

/// A load that the slot already has, and that stores rows.
#[derive(Clone, Copy, Debug)]
pub struct Earlier {
    pub id: LoadId,
    pub status: Status,
    pub same_content: bool,
}

#[derive(Clone, Debug, Default)]
pub struct SlotFacts {
    /// Oldest first.
    pub earlier: Vec<Earlier>,
    /// The new load holds exactly the rows of all the slot's counted loads.
    pub same_as_all_counted: bool,
    pub first_flag: Option<Reason>,
    /// The pending load that has taken the place of one with this content.
    pub awaited_as: Option<LoadId>,
    /// The pending load whose place it may take.
    pub continues: Option<LoadId>,
    pub rejection: Option<Rejection>,
    /// Only other slots of its file are being judged again.
    pub is_settled: bool,
    /// In a feed whose files overlap, once the rows have been compared.
    pub overlap: Option<OverlapFacts>,
    /// It opens where the counted loads close, and has no row that was kept out.
    pub follows_on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub status: Status,
    pub reason: Reason,
    /// The earlier load that explains the decision.
    pub because_of: Option<LoadId>,
}

pub fn decide(arrival: &ArrivalFacts, slot: &SlotFacts) -> Decision {
    match by_the_table(arrival, slot) {
        Decision { status: Status::Accepted, because_of, .. } if arrival.is_judged_again => {
            Decision { status: Status::CorrectionPending, reason: Reason::ContentDiffers, because_of }
        }
        decision => decision,
    }
}

fn by_the_table(arrival: &ArrivalFacts, slot: &SlotFacts) -> Decision {
    use Status::*;
    let decision = |status: Status, reason: Reason, because_of: Option<LoadId>| Decision { status, reason, because_of };
    let find = |wanted: &dyn Fn(&Earlier) -> bool| slot.earlier.iter().find(|load| wanted(load)).map(|load| load.id);
    let same_as = |status: Status| find(&|load| load.same_content && load.status == status);
    let counted = find(&|load| load.status == Accepted);
    let rests_on = slot.overlap.and_then(|facts| facts.rests_on);

    // Rules 1 to 3.
    if let Some(reason) = quarantine(arrival) {
        return decision(Quarantined, reason, None);
    }
    if arrival.is_reopened {
        return decision(CorrectionPending, Reason::Reopened, counted);
    }
    let is_contained = |facts: OverlapFacts| facts.pattern == Pattern::Increments && facts.added_rows == 0;
    if slot.is_settled || (counted.is_some() && rests_on.is_none() && slot.overlap.is_some_and(is_contained)) {
        return decision(DuplicateRetry, Reason::Contained, counted);
    }
    // Rule 4.
    let all_counted = counted.filter(|_| slot.same_as_all_counted);
    let awaited = same_as(CorrectionPending).or(slot.awaited_as).filter(|_| slot.continues.is_none());
    if let Some(original) = same_as(Accepted).or(all_counted).or(awaited) {
        return decision(DuplicateRetry, Reason::SameContent, Some(original));
    }
    if let Some(pending) = slot.continues {
        let updates = slot.overlap.is_some_and(|facts| facts.pattern == Pattern::Increments);
        let reason = if updates { Reason::RowsChanged } else { Reason::ContentDiffers };
        return decision(CorrectionPending, reason, counted.or(Some(pending)));
    }
    if let Some(Rejection::Stands(original)) = slot.rejection {
        return decision(DuplicateRetry, Reason::RejectedBefore, Some(original));
    }
    let by_pattern = slot
        .overlap
        .and_then(|facts| overlap::decide(&facts, counted.is_some(), !slot.earlier.is_empty(), slot.first_flag));
    if let Some((status, reason)) = by_pattern {
        let repeated = rests_on.filter(|_| status == DuplicateRetry).map(|(load, _)| load);
        return decision(status, reason, repeated.or(counted));
    }
    if slot.follows_on && slot.first_flag.is_none() {
        return decision(Accepted, Reason::Adds, counted);
    }
    // Rule 5.
    if let Some(former) = same_as(Superseded).or(same_as(Withdrawn)) {
        return decision(CorrectionPending, Reason::Reverts, Some(former));
    }
    if let Some(other) = counted.or(slot.earlier.last().map(|load| load.id)) {
        return decision(CorrectionPending, Reason::ContentDiffers, Some(other));
    }
    // Rule 6.
    if let Some(flag) = slot.first_flag {
        return decision(CorrectionPending, flag, None);
    }
    // Rule 7.
    decision(Accepted, Reason::FirstValid, None)
}

pub fn quarantine(arrival: &ArrivalFacts) -> Option<Reason> {
    arrival
        .fault
        .or(arrival.date_mismatch.then_some(Reason::DateMismatch))
        .or((arrival.key_status == KeyStatus::Missing).then_some(Reason::KeyMissing))
        .or(arrival.key_repeats.then_some(Reason::KeyRepeated))
}

#[cfg(test)]
mod tests {

    use Reason::*;
    use Status::{CorrectionPending as Pending, DuplicateRetry as Retry, *};

    use super::*;

    const SOUND: ArrivalFacts = ArrivalFacts {
        fault: None,
        date_mismatch: false,
        key_status: KeyStatus::None,
        key_repeats: false,
        is_reopened: false,
        is_judged_again: false,
    };
    const SAME: bool = true;
    const OTHER: bool = false;

    fn slot(earlier: &[(Status, bool)]) -> SlotFacts {
        let earlier = earlier.iter().zip(1..);
        let rejected = earlier.clone().find(|(load, _)| **load == (Rejected, SAME));
        SlotFacts {
            rejection: rejected.map(|(_, id)| Rejection::Stands(LoadId(id))),
            earlier: earlier
                .map(|(&(status, same_content), id)| Earlier { id: LoadId(id), status, same_content })
                .collect(),
            ..SlotFacts::default()
        }
    }

    #[test]
    #[rustfmt::skip]
    fn the_table() {
        let fault = Some(BadValue);
        let key_status = KeyStatus::Missing;
        let broken = ArrivalFacts { fault, date_mismatch: true, key_status, key_repeats: true, is_reopened: true, ..SOUND };
        let stale = ArrivalFacts { fault: None, ..broken };
        let keyless = ArrivalFacts { date_mismatch: false, ..stale };
        let repeated = ArrivalFacts { key_status: KeyStatus::Present, ..keyless };
        let waived = ArrivalFacts { key_status: KeyStatus::Waived, ..SOUND };
        let partial = ArrivalFacts { key_status: KeyStatus::Partial, ..SOUND };
        let reopened = ArrivalFacts { is_reopened: true, ..SOUND };
        let flagged = |earlier| SlotFacts { first_flag: Some(KeySeen), ..slot(earlier) };
        let parts = slot(&[(Pending, SAME), (Accepted, OTHER), (Accepted, OTHER)]);
        let together = SlotFacts { same_as_all_counted: true, ..parts };

        let again = ArrivalFacts { is_judged_again: true, ..SOUND };
        let first = Some(LoadId(1));
        let grown = SlotFacts { continues: first, ..slot(&[(Pending, OTHER)]) };
        let older = SlotFacts { awaited_as: first, ..slot(&[(Pending, OTHER)]) };
        let insisted = SlotFacts { rejection: first.map(Rejection::AskedOnceMore), ..slot(&[(Rejected, SAME)]) };
        let table = [
            (again,    slot(&[]),                                       Pending,     ContentDiffers, None),
            (SOUND,    grown,                                           Pending,     ContentDiffers, Some(1)),
            (SOUND,    older,                                           Retry,       SameContent,    Some(1)),
            (SOUND,    insisted,                                        Pending,     ContentDiffers, Some(1)),
            (broken,   slot(&[(Accepted, SAME)]),                       Quarantined, BadValue,       None),
            (stale,    slot(&[(Accepted, SAME)]),                       Quarantined, DateMismatch,   None),
            (keyless,  slot(&[(Accepted, SAME)]),                       Quarantined, KeyMissing,     None),
            (repeated, slot(&[]),                                       Quarantined, KeyRepeated,    None),
            (SOUND,    slot(&[(Accepted, SAME)]),                       Retry,       SameContent,    Some(1)),
            (SOUND,    slot(&[(Rejected, SAME), (Accepted, SAME)]),     Retry,       SameContent,    Some(2)),
            (SOUND,    slot(&[(Pending, SAME), (Accepted, SAME)]),      Retry,       SameContent,    Some(2)),
            (SOUND,    together,                                        Retry,       SameContent,    Some(2)),
            (SOUND,    slot(&[(Accepted, OTHER), (Pending, SAME)]),     Retry,       SameContent,    Some(2)),
            (SOUND,    slot(&[(Rejected, SAME), (Pending, SAME)]),      Retry,       SameContent,    Some(2)),
            (SOUND,    slot(&[(Accepted, OTHER), (Rejected, SAME)]),    Retry,       RejectedBefore, Some(2)),
            (SOUND,    slot(&[(Superseded, SAME), (Rejected, SAME)]),   Retry,       RejectedBefore, Some(2)),
            (SOUND,    slot(&[(Superseded, SAME), (Accepted, OTHER)]),  Pending,     Reverts,        Some(1)),
            (SOUND,    slot(&[(Withdrawn, SAME)]),                      Pending,     Reverts,        Some(1)),
            (SOUND,    slot(&[(Accepted, OTHER), (Rejected, OTHER)]),   Pending,     ContentDiffers, Some(1)),
            (SOUND,    slot(&[(Rejected, OTHER)]),                      Pending,     ContentDiffers, Some(1)),
            (SOUND,    slot(&[(Withdrawn, OTHER)]),                     Pending,     ContentDiffers, Some(1)),
            (reopened, slot(&[(Accepted, SAME)]),                       Pending,     Reopened,       Some(1)),
            (SOUND,    flagged(&[(Accepted, SAME)]),                    Retry,       SameContent,    Some(1)),
            (SOUND,    flagged(&[(Accepted, OTHER)]),                   Pending,     ContentDiffers, Some(1)),
            (SOUND,    flagged(&[]),                                    Pending,     KeySeen,        None),
            (SOUND,    slot(&[]),                                       Accepted,    FirstValid,     None),
            (waived,   slot(&[]),                                       Accepted,    FirstValid,     None),
            (partial,  slot(&[]),                                       Accepted,    FirstValid,     None),
        ];
        for (arrival, slot, status, reason, because_of) in table {
            let expected = Decision { status, reason, because_of: because_of.map(LoadId) };
            assert_eq!(decide(&arrival, &slot), expected, "{arrival:?} in {slot:?}");
        }
    }
}
