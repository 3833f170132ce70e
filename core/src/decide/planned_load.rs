//! A file's rows for one slot, while their decision is worked out.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::digests::Digests;
use super::doubts::{Judged, Precedents};
use super::fingerprint::Repetition;
use super::flags::{self, Candidate, Flag, FlagFacts, unusual_volume};
use super::overlap;
use super::overlap::OverlapFacts;
use super::sameness::{StoredLoad, balances_of};
use super::sieve::Sifted;
use super::slot::vendor_key;
use super::table::{ArrivalFacts, Decision, SlotFacts, decide};
use crate::feed::Pattern;
use crate::read::{Doubt, DoubtPlace, SlotSummary};
use crate::{Feed, Inexact, LoadId, Reason, SlotId, Status};

pub struct SlotHistory {
    pub id: SlotId,
    pub stored: Vec<StoredLoad>,
    pub facts: SlotFacts,
    /// Its date is within `open_days` of its vendor's latest.
    pub is_open: bool,
    /// These very bytes have come for it before.
    pub has_had_these_bytes: bool,
}

impl SlotHistory {
    pub fn counted(&self) -> impl Iterator<Item = &StoredLoad> {
        self.stored.iter().filter(|load| load.status == Status::Accepted)
    }
}

/// Which of a load's rows are in the feed's table so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    Nothing,
    Added,
    All,
}

pub struct PlannedLoad<'a> {
    pub id: LoadId,
    /// All of the file's rows for the slot.
    pub whole: &'a SlotSummary,
    /// Where files overlap and the slot has loads.
    pub sifted: Option<Sifted>,
    /// Other loads that have the key of one of its added rows, once that has been asked.
    pub key_sharers: Option<Vec<LoadId>>,
    pub history: &'a SlotHistory,
    pub decision: Decision,
    pub facts: SlotFacts,
    pub stored: Stored,
    pub precedents: Vec<String>,
    /// Of the rows that are stored.
    pub digests: Digests,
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
            let of_other_files =
                held(history).filter(|(load, _)| differing.contains(&load.review_id)).map(|(load, _)| load.id);
            let facts = SlotFacts { of_other_files: of_other_files.collect(), ..history.facts.clone() };

            Self {
                id,
                whole: slot,
                history,
                decision: decide(arrival, &facts),
                facts,
                stored: Stored::Nothing,

                sifted: None,
                key_sharers: None,
                digests: Digests::default(),
                flags: Vec::new(),
                unusual_volume: None,
                supersedes: Vec::new(),
                precedents: Vec::new(),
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
            load.facts.of_other_files = held.map(|other| other.id).collect();
            load.decision = decide(arrival, &load.facts);
            has_changed |= load.could_count();
        }
        has_changed
    }

    /// A load that waits may come to replace the one that taught a marker, so it brings the known ones too.
    pub fn note_precedents(all: &mut [Self], judged: &Judged, known: &Precedents) {
        for status in [Status::Accepted, Status::CorrectionPending] {
            let markers = judged
                .markers
                .iter()
                .filter(|precedent| status == Status::CorrectionPending || !known.contains(*precedent));
            if let Some(first) = all.iter_mut().find(|load| load.decision.status == status) {
                first.precedents.extend(markers.cloned());
            }
        }
        for load in all.iter_mut().filter(|load| load.could_count()) {
            let doubts = judged.holding.iter().filter(|doubt| load.is_concerned_by(doubt));
            let precedents: Vec<String> = doubts.flat_map(|doubt| doubt.precedents.clone()).collect();
            load.precedents.extend(precedents);
        }
    }

    /// The rows that it is decided for. Only a load that counts at once is trimmed.
    pub fn slot(&self) -> &SlotSummary {
        self.sifted.as_ref().filter(|_| self.is_trimmed()).map_or(self.whole, |sifted| &sifted.added)
    }

    /// `is_latest` if the file has no later date of its vendor.
    pub fn day(&self, is_latest: bool) -> Result<unusual_volume::Day, Inexact> {
        let is_piece =
            self.is_trimmed() || self.facts.overlap.is_some_and(|facts| facts.pattern == Pattern::Increments);
        let beside = || self.history.counted().filter(|_| self.is_trimmed());
        Ok(unusual_volume::Day {
            beside: beside().try_fold(unusual_volume::Volume::default(), |sum, load| sum.plus(&load.volume()))?,
            may_grow: is_latest || is_piece,
            is_noted: beside().any(|load| load.has_unusual_volume),
        })
    }

    /// Those that were taken out of it, if it is trimmed.
    pub fn contained_rows(&self) -> Option<&SlotSummary> {
        self.sifted
            .as_ref()
            .map(|sifted| &sifted.contained)
            .filter(|rows| self.is_trimmed() && rows.tally.row_count() > 0)
    }

    pub fn sentence(all: &[Self]) -> String {
        overlap::sentence(all.iter().flat_map(|load| {
            let contained = load.contained_rows().map(|rows| (rows, Status::DuplicateRetry, true));
            contained.into_iter().chain([(load.slot(), load.decision.status, load.repeats_what_counts())])
        }))
    }

    pub fn lacks_rows(&self) -> bool {
        self.could_count() && self.stored != Stored::All && !(self.stored == Stored::Added && self.is_trimmed())
    }

    pub fn is_trimmed(&self) -> bool {
        self.decision.reason == Reason::Adds
    }

    /// A doubt about a line holds only if that line is added.
    pub fn is_concerned_by(&self, doubt: &Doubt) -> bool {
        let added = self.sifted.as_ref().map(|sifted| &sifted.added_lines);
        let is_its_own = |(slot, part, line): &DoubtPlace| {
            *slot == self.whole.key && added.is_none_or(|added| added.binary_search(&(*part, *line)).is_ok())
        };
        doubt.places.is_empty() || doubt.places.iter().any(is_its_own)
    }

    /// Whether its rows must be compared with the slot's one by one.
    pub fn needs_sifting(&self, feed: &Feed, arrival: &ArrivalFacts) -> bool {
        let overlaps = feed.delivery.overlap().is_some() && !arrival.is_reopened;
        overlaps && self.sifted.is_none() && !self.history.stored.is_empty() && !self.repeats_what_counts()
    }

    pub fn repeats_what_counts(&self) -> bool {
        self.decision.status == Status::DuplicateRetry
            && self.history.counted().any(|load| Some(load.id) == self.decision.because_of)
    }

    /// Decides each again by its feed's pattern, once its rows have been sifted and its keys looked up.
    pub fn judge_overlap(all: &mut [Self], feed: &Feed, arrival: &ArrivalFacts) {
        let Some(pattern) = feed.delivery.overlap().filter(|_| !arrival.is_reopened) else { return };
        let dates = all
            .iter()
            .map(|load| (vendor_key(&load.whole.vendor), load.whole.last_row_date))
            .into_grouping_map()
            .minmax();
        for load in all {
            let Self { history, whole, .. } = &*load;
            let sifted = load.sifted.as_ref();
            let Some((first, last)) = dates[&vendor_key(&whole.vendor)].into_option() else { continue };
            let unsifted_rows = if load.repeats_what_counts() { 0 } else { whole.tally.row_count() };
            let is_lacked = |old: &&StoredLoad| sifted.is_some_and(|sifted| sifted.lacked_loads.contains(&old.id));
            let counted = balances_of(&history.counted().collect::<Vec<_>>());
            let balances = whole.balances.as_ref().zip(counted).filter(|_| pattern == Pattern::Growing);
            let facts = OverlapFacts {
                pattern,
                moves_balances: balances.is_some_and(|(new, old)| {
                    old.opening
                        .iter()
                        .any(|(currency, opening)| new.opening.get(currency).is_some_and(|own| own != opening))
                }),
                added_rows: sifted.map_or(unsifted_rows, |sifted| sifted.added.tally.row_count()),
                lacked_rows: sifted.map_or(0, |sifted| sifted.lacked_rows),
                kept_out_rows: sifted.map_or(0, |sifted| sifted.kept_out_rows),
                is_older_file: history.has_had_these_bytes
                    && history.counted().filter(is_lacked).all(|old| old.file_reaches > last),
                may_be_cut: feed.delivery.first_day_may_be_cut && whole.last_row_date == first && first < last,
                is_open: history.is_open,
                has_open_review: history
                    .stored
                    .iter()
                    .any(|old| old.status == Status::CorrectionPending || old.is_in_question),
                has_known_key: load.key_sharers.as_ref().is_some_and(|sharers| !sharers.is_empty()),
            };
            load.facts.same_as_all_counted |=
                sifted.is_some() && facts.added_rows + facts.lacked_rows == 0 && !facts.moves_balances;
            load.facts.overlap = Some(facts);
            load.decision = decide(arrival, &load.facts);
        }
    }

    /// If it has all of its counted rows twice over, or has none and is itself doubled: how many distinct ones.
    pub fn distinct_twice_over(&self) -> Option<u64> {
        let Repetition { distinct_rows, times_over } = self.whole.repetition;
        let is_doubled = times_over > 1 && self.could_count();
        self.sifted.as_ref().and_then(|sifted| sifted.distinct_twice_over).max(is_doubled.then_some(distinct_rows))
    }

    pub fn waits(&self) -> bool {
        self.decision.status == Status::CorrectionPending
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
            vendor: &self.slot().vendor,
            business_date: self.slot().last_row_date,
            row_count: self.slot().tally.row_count(),
            totals: &self.slot().tally.totals,
            repetition: self.slot().repetition,
            is_first_of_slot: self.history.stored.is_empty(),
        }
    }

    pub fn raise_flags(&mut self, feed: &Feed, arrival: &ArrivalFacts, facts: &FlagFacts) {
        // What held its added rows stands when it has come to hold them all.
        let raised = flags::raise(&self.candidate(feed), facts).into_iter().chain(std::mem::take(&mut self.flags));
        self.flags = raised.unique_by(|flag| flag.flag).sorted_by_key(|flag| flag.flag).collect();
        self.unusual_volume = unusual_volume::note(&self.candidate(feed), &facts.unusual_volume);
        self.facts.first_flag = self.flags.first().map(|flag| flag.flag);
        self.decision = decide(arrival, &self.facts);
    }
}

/// For each load, the nearest earlier ones of its vendor that have one of its digests.
pub fn sharing_key_digests(feed: &Feed, all: &[PlannedLoad<'_>]) -> BTreeMap<LoadId, BTreeSet<LoadId>> {
    let keyed = all.iter().filter(|load| !load.digests.keys_with_amounts.is_empty());
    let mut suspects: BTreeMap<LoadId, BTreeSet<LoadId>> = BTreeMap::new();
    for loads in
        keyed.into_group_map_by(|load| vendor_key(&load.slot().vendor)).into_values().filter(|loads| loads.len() > 1)
    {
        let digests = loads.iter().map(|load| {
            load.digests.keys_with_amounts.iter().map(|&digest| (digest, load.slot().last_row_date, load.id))
        });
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
