//! A file's rows for one slot, while their decision is worked out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::doubts::{Judged, Lessons};
use super::flags::{self, Candidate, Flag, FlagFacts, unusual_volume};
use super::sameness::StoredLoad;
use super::slot::vendor_key;
use super::table::{ArrivalFacts, Decision, SlotFacts, decide};
use crate::read::SlotSummary;
use crate::{Feed, LoadId, SlotId, Status};

pub struct SlotHistory {
    pub id: SlotId,
    pub stored: Vec<StoredLoad>,
    pub facts: SlotFacts,
}

impl SlotHistory {
    pub fn counted(&self) -> impl Iterator<Item = &StoredLoad> {
        self.stored.iter().filter(|load| load.status == Status::Accepted)
    }
}

pub struct PlannedLoad<'a> {
    pub id: LoadId,
    pub slot: &'a SlotSummary,
    pub history: &'a SlotHistory,
    pub decision: Decision,
    pub facts: SlotFacts,
    pub has_stored_rows: bool,
    pub lessons: Vec<String>,
    /// Sorted, of the rows whose time has a zone.
    pub instant_digests: Vec<u64>,
    /// Sorted.
    pub key_digests: Vec<u64>,
    pub flags: Vec<Flag>,
    pub unusual_volume: Option<String>,
    /// Counted loads of other slots that would cease to count if it were approved.
    pub supersedes: Vec<LoadId>,
}

impl<'a> PlannedLoad<'a> {
    /// Flags only choose between counting and waiting, so this already tells whether its rows are stored.
    pub fn all(
        ids: &[LoadId],
        slots: &'a [SlotSummary],
        histories: &'a [SlotHistory],
        arrival: &ArrivalFacts,
    ) -> Vec<Self> {
        let held = |history: &'a SlotHistory| {
            let is_held =
                |(load, _): &(&StoredLoad, _)| matches!(load.status, Status::CorrectionPending | Status::Rejected);
            history.stored.iter().zip(&history.facts.earlier).filter(is_held)
        };
        let differing: BTreeSet<_> = histories
            .iter()
            .flat_map(held)
            .filter(|(_, earlier)| !earlier.same_content)
            .map(|(load, _)| load.review_id)
            .collect();
        let plan = |((&id, slot), history): ((&LoadId, &'a SlotSummary), &'a SlotHistory)| {
            let other_editions =
                held(history).filter(|(load, _)| differing.contains(&load.review_id)).map(|(load, _)| load.id);
            let facts = SlotFacts { other_editions: other_editions.collect(), ..history.facts.clone() };
            let (key_digests, instant_digests, flags, unusual_volume, supersedes, lessons) = Default::default();
            Self {
                id,
                slot,
                history,
                decision: decide(arrival, &facts),
                facts,
                has_stored_rows: false,
                key_digests,
                instant_digests,
                flags,
                unusual_volume,
                supersedes,
                lessons,
            }
        };
        ids.iter().zip(slots).zip(histories).map(plan).collect()
    }

    /// Approving a file must make all of it count, so once a part of it waits, none may rest on another review.
    /// Returns whether any load has changed.
    pub fn hold_together(all: &mut [Self], arrival: &ArrivalFacts) -> bool {
        let waits = all.iter().any(|load| load.decision.status == Status::CorrectionPending);
        let mut has_changed = false;
        for load in all.iter_mut().filter(|load| waits && !load.could_count()) {
            let held = load
                .history
                .stored
                .iter()
                .filter(|other| matches!(other.status, Status::CorrectionPending | Status::Rejected));
            load.facts.other_editions = held.map(|other| other.id).collect();
            load.decision = decide(arrival, &load.facts);
            has_changed |= load.could_count();
        }
        has_changed
    }

    /// A load that waits may come to replace the one that taught a marker, so it brings the known ones too.
    pub fn note_lessons(all: &mut [Self], judged: &Judged, known: &Lessons) {
        for status in [Status::Accepted, Status::CorrectionPending] {
            let markers =
                judged.markers.iter().filter(|lesson| status == Status::CorrectionPending || !known.contains(*lesson));
            if let Some(first) = all.iter_mut().find(|load| load.decision.status == status) {
                first.lessons.extend(markers.cloned());
            }
        }
        for load in all.iter_mut().filter(|load| load.could_count()) {
            let doubts = judged.holding.iter().filter(|doubt| doubt.concerns(&load.slot.key));
            load.lessons.extend(doubts.flat_map(|doubt| doubt.lessons.clone()));
        }
    }

    pub fn could_count(&self) -> bool {
        self.decision.status.stores_rows()
    }

    /// If it would change what counts in its slot: the load that stores its rows, with that one's feed version.
    pub fn uncounted_rows(&self, feed_version: i32) -> Option<(LoadId, i32)> {
        let original = self.history.stored.iter().find(|other| Some(other.id) == self.decision.because_of);
        match self.decision.status {
            Status::CorrectionPending => Some((self.id, feed_version)),
            Status::DuplicateRetry => {
                original.filter(|load| load.status != Status::Accepted).map(|load| (load.id, load.feed_version))
            }
            _ => None,
        }
    }

    pub fn candidate<'b>(&'b self, feed: &'b Feed) -> Candidate<'b> {
        Candidate {
            feed,
            id: self.id,
            vendor: &self.slot.vendor,
            business_date: self.slot.last_row_date,
            row_count: self.slot.tally.row_count(),
            totals: &self.slot.tally.totals,
            repetition: self.slot.repetition,
            is_first_of_slot: self.history.stored.is_empty(),
        }
    }

    pub fn raise_flags(&mut self, feed: &Feed, arrival: &ArrivalFacts, facts: &FlagFacts) {
        self.flags = flags::raise(&self.candidate(feed), facts);
        self.unusual_volume = unusual_volume::note(&self.candidate(feed), &facts.unusual_volume);
        let first_flag = self.flags.first().map(|flag| flag.flag);
        self.decision = decide(arrival, &SlotFacts { first_flag, ..self.facts.clone() });
    }
}

/// For each load, the nearest earlier ones of its vendor that have one of its digests.
pub fn sharing_key_digests(feed: &Feed, all: &[PlannedLoad<'_>]) -> BTreeMap<LoadId, BTreeSet<LoadId>> {
    let keyed = all.iter().filter(|load| !load.key_digests.is_empty());
    let mut suspects: BTreeMap<LoadId, BTreeSet<LoadId>> = BTreeMap::new();
    for loads in
        keyed.into_group_map_by(|load| vendor_key(&load.slot.vendor)).into_values().filter(|loads| loads.len() > 1)
    {
        let digests =
            loads.iter().map(|load| load.key_digests.iter().map(|&digest| (digest, load.slot.last_row_date, load.id)));
        for ((digest, date, earlier), (next_digest, next_date, later)) in digests.kmerge().tuple_windows() {
            if digest == next_digest
                && earlier != later
                && (next_date - date).num_days() <= feed.delivery.key_window_days.into()
            {
                suspects.entry(later).or_default().insert(earlier);
            }
        }
    }
    suspects
}
