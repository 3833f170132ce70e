//! A file's rows for one slot, while their decision is worked out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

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
    /// Sorted.
    pub key_digests: Vec<u64>,
    pub flags: Vec<Flag>,
    pub unusual_volume: Option<String>,
    /// Counted loads of other slots that would cease to count if it were approved.
    pub supersedes: Vec<LoadId>,
}

impl<'a> PlannedLoad<'a> {
    /// Flags only choose between counting and waiting, so this already tells whether its rows are stored.
    pub fn new(id: LoadId, slot: &'a SlotSummary, history: &'a SlotHistory, arrival: &ArrivalFacts) -> Self {
        let (decision, (key_digests, flags, unusual_volume, supersedes)) =
            (decide(arrival, &history.facts), Default::default());
        Self { id, slot, history, decision, key_digests, flags, unusual_volume, supersedes }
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
        self.decision = decide(arrival, &SlotFacts { first_flag, ..self.history.facts.clone() });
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
