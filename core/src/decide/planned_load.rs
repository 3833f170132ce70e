//! A file's rows for one slot, while their decision is worked out.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::NaiveDate;
use itertools::Itertools;

use super::brought::Brought;
use super::digests::Digests;
use super::doubts::{Judged, Precedents};
use super::fingerprint::Repetition;
use super::flags::{self, Candidate, Flag, FlagFacts, unusual_volume};
use super::overlap::OverlapFacts;
use super::questions;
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
    /// In a feed of increments: some of its counted rows have no keys.
    pub has_keyless_rows: bool,
}

impl SlotHistory {
    /// Each of its loads, with whether the file has the same content.
    pub fn compared(&self) -> impl Iterator<Item = (&StoredLoad, bool)> {
        self.stored.iter().zip(self.facts.earlier.iter().map(|earlier| earlier.same_content))
    }

    pub fn pending(&self) -> impl DoubleEndedIterator<Item = &StoredLoad> {
        self.stored.iter().filter(|load| load.status == Status::CorrectionPending)
    }

    /// The latest pending load that these rows go on from. One that a person had read again is theirs to decide.
    pub fn continued_by(&self, whole: &SlotSummary, sifted: &Sifted) -> Option<LoadId> {
        let is_continued = |old: &&StoredLoad| {
            let has_more = (1..whole.tally.row_count() as i64).contains(&old.row_count);
            has_more && old.reason != Reason::Reopened && sifted.continues.contains(&old.id)
        };
        self.pending().rfind(is_continued).map(|old| old.id)
    }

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
    /// It waits, and not just in the place of a load that did.
    pub raises_a_question: bool,
    /// Who kept its rows or their keys out, and why.
    pub kept_out_note: Option<String>,
}

impl<'a> PlannedLoad<'a> {
    /// Flags only choose between counting and waiting, so this already tells whether its rows are stored.
    pub fn all(
        ids: &[LoadId],
        slots: &'a [SlotSummary],
        histories: &'a [SlotHistory],
        arrival: &ArrivalFacts,
    ) -> Vec<Self> {
        let latest = latest_dates(slots);
        let reaches = slots.iter().map(|slot| latest[&vendor_key(&slot.vendor)]).collect_vec();
        let mut rejections = questions::rejections(histories, &reaches).into_iter();
        let plan = |((&id, slot), history): ((&LoadId, &'a SlotSummary), &'a SlotHistory)| {
            let facts = SlotFacts { rejection: rejections.next().flatten(), ..history.facts.clone() };
            Self {
                raises_a_question: false,
                kept_out_note: None,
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

    /// A file that takes the place of one load of a review takes that of the others which it repeats, so that the
    /// review stays about one file. Returns whether any load has changed.
    pub fn sort_questions(all: &mut [Self], arrival: &ArrivalFacts) -> bool {
        let reviews = questions::continued_reviews(all);
        let is_continued = |old: &StoredLoad| old.review_id.is_some_and(|review| reviews.contains(&review));
        let mut has_changed = false;
        for load in all {
            let mut compared = load.history.compared();
            let twin = compared.find(|(old, is_same)| *is_same && old.status == Status::CorrectionPending);
            if let Some((twin, _)) = twin
                && load.decision.because_of == Some(twin.id)
                && !load.could_count()
                && is_continued(twin)
            {
                load.facts.continues = Some(twin.id);
                load.decision = decide(arrival, &load.facts);
                has_changed = true;
            }
            let raises_a_question = load.waits() && !load.continued().is_some_and(is_continued);
            has_changed |= raises_a_question != std::mem::replace(&mut load.raises_a_question, raises_a_question);
        }
        has_changed
    }

    /// The pending load whose place it may take.
    pub fn continued(&self) -> Option<&'a StoredLoad> {
        self.history.pending().find(|old| self.facts.continues == Some(old.id))
    }

    /// It waits only because its file changes another day.
    pub fn is_bystander(&self) -> bool {
        let only_adds = match &self.sifted {
            Some(sifted) => sifted.lacked_rows == 0,
            None => self.history.counted().next().is_none(),
        };
        only_adds && self.flags.iter().map(|flag| flag.flag).eq([Reason::WithCorrection])
    }

    /// Other loads that have the key of one of its rows, or once had.
    pub fn all_key_sharers(&self) -> BTreeSet<LoadId> {
        let mut sharers = BTreeSet::from_iter(self.key_sharers.iter().flatten().copied());
        if let Some(found) = self.sifted.as_ref().map(|sifted| &sifted.found) {
            sharers.extend(&found.disputed);
            let has_keys = self.waits() && self.whole.content.key_fingerprint.is_some();
            for awaited in self.history.pending().filter(|old| has_keys && found.awaited_in.contains(&old.id)) {
                sharers.extend(awaited.key_sharers.iter().chain([&awaited.id]));
            }
        }
        sharers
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
    pub fn repeated_rows(&self) -> Option<&SlotSummary> {
        let repeated = self.sifted.as_ref().map(|sifted| &sifted.repeated);
        repeated.filter(|rows| self.is_trimmed() && rows.tally.row_count() > 0)
    }

    pub fn sentence(all: &[Self]) -> String {
        let mut brought = Brought::default();
        for load in all {
            let rows = load.slot().tally.row_count();
            let mut repeated = load.repeated_rows().map_or(0, |rows| rows.tally.row_count());
            match (load.decision.status, load.decision.reason) {
                (Status::Accepted, _) => brought.add_new(rows, &load.slot().tally.totals),
                (Status::CorrectionPending, _) => brought.held += rows,
                (_, Reason::SameContent | Reason::RejectedBefore) if !load.repeats_what_counts() => {
                    brought.uncounted += rows
                }
                _ => repeated = rows,
            }
            let uncounted =
                load.sifted.as_ref().map_or(0, |sifted| sifted.found.uncounted_lines.len() as u64).min(repeated);
            brought.uncounted += uncounted;
            brought.counted_before += repeated - uncounted;
        }
        brought.sentence()
    }

    pub fn lacks_rows(&self) -> bool {
        self.could_count() && self.stored != Stored::All && !(self.stored == Stored::Added && self.is_trimmed())
    }

    pub fn is_trimmed(&self) -> bool {
        self.decision.reason == Reason::Adds
    }

    /// A doubt about a line holds only if that line would begin to count.
    pub fn is_concerned_by(&self, doubt: &Doubt) -> bool {
        let is_new = |at| {
            self.sifted.as_ref().map(|sifted| &sifted.found).is_none_or(|found| {
                found.added_lines.binary_search(&at).is_ok()
                    || (self.waits() && found.uncounted_lines.binary_search(&at).is_ok())
            })
        };
        let is_its_own = |(slot, part, line): &DoubtPlace| *slot == self.whole.key && is_new((*part, *line));
        doubt.places.is_empty() || doubt.places.iter().any(is_its_own)
    }

    /// Whether its rows must be compared with the slot's one by one.
    pub fn needs_sifting(&self, feed: &Feed, arrival: &ArrivalFacts) -> bool {
        let overlaps = feed.delivery.overlap().is_some() && !arrival.is_reopened && !self.facts.is_settled;
        // Increments that all count may still go back on a change that awaits review.
        let may_dispute = feed.delivery.pattern == Pattern::Increments && self.history.pending().next().is_some();
        let is_plain_retry = self.repeats_what_counts() && !may_dispute;
        overlaps && self.sifted.is_none() && !self.history.stored.is_empty() && !is_plain_retry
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
                kept_out_rows: sifted.map_or(0, |sifted| sifted.found.kept_out_rows),
                is_older_file: history.has_had_these_bytes
                    && history.counted().filter(is_lacked).all(|old| old.file_reaches > last),
                may_be_cut: feed.delivery.first_day_may_be_cut && whole.last_row_date == first && first < last,
                is_open: history.is_open,
                rests_on: sifted.and_then(|sifted| {
                    let out = sifted.found.staying_out_by.last().map(|load| (*load, Reason::RejectedBefore));
                    out.or(sifted.found.awaited_in.last().map(|load| (*load, Reason::Contained)))
                }),
                meets_keyless_rows: history.has_keyless_rows,
                has_known_key: load.key_sharers.as_ref().is_some_and(|sharers| !sharers.is_empty()),
            };
            let continues = sifted.and_then(|sifted| history.continued_by(whole, sifted));
            let is_all_counted = facts.added_rows + facts.lacked_rows == 0 && facts.rests_on.is_none();
            load.facts.same_as_all_counted |= sifted.is_some() && is_all_counted && !facts.moves_balances;
            load.facts.overlap = Some(facts);
            load.decision = decide(arrival, &load.facts);
            // Increments that can count at once do so. A growing day must wait, or the review would take them out.
            if continues.is_some() && (pattern == Pattern::Growing || load.waits()) {
                load.facts.continues = continues;
                load.decision = decide(arrival, &load.facts);
            }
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

/// By the key of each vendor.
pub fn latest_dates(slots: &[SlotSummary]) -> HashMap<String, NaiveDate> {
    slots.iter().map(|slot| (vendor_key(&slot.vendor), slot.last_row_date)).into_grouping_map().max()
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
