//! One question, one review: what a file's slots have asked before, and which review its waiting loads belong in.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use itertools::Itertools;

use super::planned_load::{PlannedLoad, SlotHistory};
use super::sameness::StoredLoad;
use super::sieve::REJECTIONS;
use crate::{LoadId, Reason, ReviewId, Status};

/// What became of a slot's rows when people last rejected them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
    Stands(LoadId),
    /// The vendor still says so in a file that reaches a later date.
    AskedOnceMore(LoadId),
    /// What was wrong with that file may have been on another of its days.
    OfAnotherFile(LoadId),
}

/// For each slot of a file, with the latest date of its vendor in that file.
pub(super) fn rejections(histories: &[SlotHistory], reaches: &[NaiveDate]) -> Vec<Option<Rejection>> {
    let rejected = |history| SlotHistory::compared(history).filter(|(load, _)| load.status == Status::Rejected);
    let all = || histories.iter().flat_map(rejected);
    let mended: BTreeSet<_> =
        all().filter(|(load, is_same)| !is_same && !load.is_bystander).map(|(load, _)| load.review_id).collect();
    let repeated = all().filter(|(_, is_same)| *is_same).counts_by(|(load, _)| load.review_id);
    let judge = |(history, &reach)| {
        let twins = rejected(history).filter(|(_, is_same)| *is_same).map(|(load, _)| load).collect_vec();
        let last = twins.last()?.id;
        let is_later = twins.iter().all(|twin| twin.file_reaches < reach);
        let is_final = twins.iter().unique_by(|twin| twin.arrival_id).count() >= REJECTIONS;
        let binds = |twin: &&&StoredLoad| match twin.is_bystander {
            true => !is_later && repeated[&twin.review_id] as i64 == twin.review_load_count,
            false => !mended.contains(&twin.review_id),
        };
        Some(match twins.iter().rfind(binds) {
            Some(twin) if is_final || !is_later => Rejection::Stands(twin.id),
            Some(twin) => Rejection::AskedOnceMore(twin.id),
            None => Rejection::OfAnotherFile(last),
        })
    };
    histories.iter().zip(reaches).map(judge).collect()
}

/// The open reviews whose question some of these loads ask again, with more rows. A review that the file also
/// contradicts, or gives a new reason for doubt, is left as it is.
pub(super) fn continued_reviews(all: &[PlannedLoad<'_>]) -> BTreeSet<ReviewId> {
    let waiting = || all.iter().filter(|load| load.waits());
    let mut reviews: BTreeSet<ReviewId> = waiting().filter_map(|load| load.continued()?.review_id).collect();
    for load in waiting() {
        let is_its_question = |old: &StoredLoad| {
            let is_known =
                |flag: Reason| flag == Reason::WithCorrection || old.flags.iter().any(|old| old.flag == flag);
            load.facts.continues == Some(old.id) && load.flags.iter().all(|new| is_known(new.flag))
        };
        for old in load.history.pending().filter(|old| !is_its_question(old)) {
            reviews.retain(|review| Some(*review) != old.review_id);
        }
    }
    reviews
}

/// The waiting loads that join an open review. The others open one together.
pub fn joined_reviews(all: &[PlannedLoad<'_>]) -> BTreeMap<LoadId, ReviewId> {
    let reviews = continued_reviews(all);
    let own = |load: &PlannedLoad<'_>| load.continued()?.review_id.filter(|review| reviews.contains(review));
    let waiting = || all.iter().filter(|load| load.waits());
    // A new question may concern the rows of the other days, so they stay together.
    let is_all_old = waiting().all(|load| own(load).is_some());
    let only = reviews.iter().copied().exactly_one().ok();
    waiting().filter_map(|load| Some((load.id, if is_all_old { own(load) } else { only }?))).collect()
}
