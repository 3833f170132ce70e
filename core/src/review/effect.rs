//! What an approval changes. Every preview of it, and the approval itself, go by this.

use std::collections::HashMap;

use super::diff::{Diff, Money, Shape};
use super::update::Carry;
use crate::assure::answer::Answer;
use crate::feed::revision::FeedChange;
use crate::manifest::Period;
use crate::sensitive::Erasure;
use crate::{Inexact, Load, LoadId, SlotId, Status, Totals, counted, grouped};

/// What an approval changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect<'a> {
    pub entering: &'a [Load],
    pub leaving: &'a [Load],
    /// What goes on counting beside them.
    pub staying: &'a [Load],
    /// What goes on counting of the loads that leave.
    pub carried: &'a [Carry],
    /// What counts of the loads that lose lines by a person's word.
    pub trimmed: &'a [Carry],
    /// Those of its slots, and whether they cease to count.
    pub adjustments: &'a [Load],
    pub withdraws_adjustments: bool,
    pub is_addition: bool,
    pub is_update: bool,
    pub reopens: Option<&'a Period>,
    pub answers: Option<&'a Answer>,
    pub archives: bool,
    pub erases: Option<&'a Erasure>,
    pub changes_feed: Option<&'a FeedChange>,
}

/// A load's step from one status to the next.
pub struct Move<'a> {
    pub load: &'a Load,
    pub to: Status,
    pub is_addition: bool,
    pub superseded_by: Option<LoadId>,
}

impl<'a> Effect<'a> {
    pub fn loads(self) -> impl Iterator<Item = &'a Load> {
        self.entering.iter().chain(self.leaving).chain(self.withdrawn_adjustments())
    }

    pub fn withdrawn_adjustments(self) -> &'a [Load] {
        if self.withdraws_adjustments { self.adjustments } else { &[] }
    }

    pub fn is_trimmed(self, load: &Load) -> bool {
        self.trimmed.iter().any(|carry| carry.source == load.id)
    }

    pub fn money(self) -> Result<Money, Inexact> {
        match self.reopens {
            Some(period) => Money::new(period.totals_now.clone(), period.totals_now.clone()),
            None => self.money_of(|_| true),
        }
    }

    /// As far as it concerns these loads.
    pub fn money_of(self, is_wanted: impl Fn(&Load) -> bool) -> Result<Money, Inexact> {
        let before = self.leaving.iter().chain(self.staying).chain(self.adjustments);
        let whole = self
            .entering
            .iter()
            .filter(|load| !self.is_trimmed(load))
            .chain(self.staying)
            .chain(self.adjustments.iter().filter(|_| !self.withdraws_adjustments));
        let rests = self.loads().filter(|load| is_wanted(load)).filter_map(|load| self.rest_of(load));
        let after = whole.filter(|load| is_wanted(load)).map(|load| &load.totals).chain(rests.map(|rest| &rest.totals));
        Money::new(Totals::sum(before.filter(|load| is_wanted(load)).map(|load| &load.totals))?, Totals::sum(after)?)
    }

    /// What goes on counting of a load that loses some of its rows.
    pub fn rest_of(self, load: &Load) -> Option<&'a Carry> {
        self.carried.iter().chain(self.trimmed).find(|carry| carry.source == load.id)
    }

    /// How many of the rows that count beside it go on counting.
    pub fn kept_rows(self) -> i64 {
        let rests = self.leaving.iter().filter_map(|load| self.rest_of(load)).map(|rest| rest.row_count);
        self.staying.iter().map(|load| load.row_count).chain(rests).sum()
    }

    /// A diff knows only the rows that differ, so it takes those for all that there are.
    pub fn summary(self, diff: &Diff) -> String {
        let kept = counted(grouped(self.kept_rows()), "row");
        match diff.shape {
            _ if self.kept_rows() == 0 => diff.summary.clone(),
            Shape::AllRemoved => {
                format!("This takes away {}, and leaves {kept}.", counted(grouped(diff.removed), "row"))
            }
            Shape::AllNew => {
                format!("This adds {} beside the {kept} counted now.", counted(grouped(diff.added), "row"))
            }
            _ => diff.summary.clone(),
        }
    }

    /// Whether a later approval would undo what this one does in a slot, or do it again.
    pub fn gives_way_to(self, later: Effect<'_>, slot: Option<SlotId>) -> bool {
        let is_here = |load: &&Load| load.slot_id == slot;
        let is_replaced = !later.is_addition && !later.is_update && later.entering.iter().any(|load| is_here(&load));
        let loses_the_same_rows = |old: &Load| {
            let rests = self.rest_of(old).zip(later.rest_of(old));
            later.leaving.iter().any(|other| other.id == old.id)
                && rests
                    .is_none_or(|(own, other)| own.dropped.iter().any(|row| other.dropped.binary_search(row).is_ok()))
        };
        let shares_keys =
            |new: &Load| later.is_update && later.entering.iter().any(|other| other.key_sharers.contains(&new.id));
        is_replaced
            || self.leaving.iter().filter(is_here).any(loses_the_same_rows)
            || self.entering.iter().filter(is_here).any(shares_keys)
    }

    /// Those that leave, then those that enter. A load that nothing takes the place of is withdrawn.
    pub fn moves(self) -> [Vec<Move<'a>>; 2] {
        let by_slot: HashMap<_, _> = self.entering.iter().map(|new| (new.slot_id, new)).collect();
        let leave = |load: &'a Load| {
            let from_elsewhere = || self.entering.iter().find(|new| new.supersedes.contains(&load.id));
            let superseded_by =
                by_slot.get(&load.slot_id).copied().or_else(from_elsewhere).or(self.entering.first()).map(|new| new.id);
            let to = if superseded_by.is_some() { Status::Superseded } else { Status::Withdrawn };
            Move { load, to, is_addition: load.is_addition, superseded_by }
        };
        let enter = |load| Move {
            load,
            to: Status::Accepted,
            is_addition: self.is_addition || self.is_update,
            superseded_by: None,
        };
        let withdraw =
            |load: &'a Load| Move { load, to: Status::Withdrawn, is_addition: load.is_addition, superseded_by: None };
        // A load that only loses lines gives way to the one that carries the others, once there is that.
        let leaving = self.leaving.iter().filter(|load| !self.is_trimmed(load)).map(leave);
        [
            leaving.chain(self.withdrawn_adjustments().iter().map(withdraw)).collect(),
            self.entering.iter().map(enter).collect(),
        ]
    }

    pub fn afterwards(self) -> &'static str {
        match self {
            Self { reopens: Some(_), .. } => "From then on, these days were open.",
            Self { answers: Some(_), .. } => "From then on, the answer was in force.",
            Self { archives: true, .. } => "From then on, the feed was archived.",
            Self { erases: Some(_), .. } => "It was erased then. No total or fingerprint changed.",
            Self { changes_feed: Some(_), .. } => "From then on, files were read under the new version.",
            Self { entering: [], trimmed: [_, ..], .. } => "From then on, those lines no longer counted.",
            Self { entering: [_, ..], leaving: [], staying: [_, ..], is_update: false, .. } => {
                "From then on, its rows counted beside the others."
            }
            Self { entering: [], .. } => "From then on, its rows no longer counted.",
            Self { is_update: true, .. } => "From then on, its rows counted in place of those with their keys.",

            _ => "From then on, reports showed its rows alone.",
        }
    }
}
