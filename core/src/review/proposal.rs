//! What a review proposes. Each kind says what it changes, and pages, figures and approval all go by that.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::diff::Money;
use super::update::{Carry, Update};
use crate::codes::code;
use crate::feed::revision::FeedChange;
use crate::manifest::Period;
use crate::{Inexact, Load, LoadId, Status, Totals};

code!(
    /// What approval does to the loads that already count in the review's slots.
    ApproveAs, "snake_case" { Replacement, Addition, Update }
);

#[derive(Clone, Copy, Debug)]
pub enum Proposal<'a> {
    Correction {
        new: &'a [Load],
        old: &'a [Load],
    },
    /// A correction whose rows take the place of those with their keys.
    Update {
        new: &'a [Load],
        old: &'a [Load],
        update: &'a Update,
    },
    Adjustment {
        new: &'a [Load],
        beside: &'a [Load],
    },
    /// `beside` is what else counts for their vendor and day.
    Withdrawal {
        loads: &'a [Load],
        beside: &'a [Load],
    },
    PeriodReopening(&'a Period),
    FeedChange(&'a FeedChange),
}

/// What an approval says besides its way. Two approvers must say the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Terms {
    /// Lines of the file that do not count. In order.
    pub without_lines: Vec<i32>,
    /// The adjustments of the slots that it replaces cease to count.
    pub withdraw_adjustments: bool,
}

impl Terms {
    pub fn if_any(&self) -> Option<Self> {
        Some(self.clone()).filter(|terms| *terms != Self::default())
    }

    /// To follow the way's name.
    pub fn words(&self) -> String {
        let lines = match &self.without_lines[..] {
            [] => String::new(),
            [line] => format!(", without line {line}"),
            lines => format!(", without lines {}", crate::some_of(lines)),
        };
        lines + if self.withdraw_adjustments { ", withdrawing the adjustments" } else { "" }
    }
}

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
    pub changes_feed: Option<&'a FeedChange>,
}

/// A load's step from one status to the next.
pub struct Move<'a> {
    pub load: &'a Load,
    pub to: Status,
    pub is_addition: bool,
    pub superseded_by: Option<LoadId>,
}

impl<'a> Proposal<'a> {
    pub fn effect(self, approve_as: ApproveAs) -> Effect<'a> {
        let nothing = Effect::default();
        match self {
            Self::Correction { new, old } | Self::Update { new, old, .. } if approve_as == ApproveAs::Addition => {
                Effect { entering: new, staying: old, is_addition: true, ..nothing }
            }
            Self::Correction { new, old } => Effect { entering: new, leaving: old, ..nothing },
            Self::Update { new, old, update } if approve_as == ApproveAs::Update => {
                let (staying, leaving) = old.split_at(update.untouched);
                Effect { entering: new, leaving, staying, carried: &update.carried, is_update: true, ..nothing }
            }
            // A key must not count twice, so its row in another slot gives way even to a replacement.
            Self::Update { new, old, update } => Effect {
                entering: new,
                leaving: old,
                carried: &update.carried[update.carried_in_own_slots..],
                ..nothing
            },
            Self::Adjustment { new, beside } => Effect { entering: new, staying: beside, ..nothing },
            Self::Withdrawal { loads, beside } => Effect { leaving: loads, staying: beside, ..nothing },
            Self::PeriodReopening(period) => Effect { reopens: Some(period), ..nothing },
            Self::FeedChange(change) => Effect { changes_feed: Some(change), ..nothing },
        }
    }

    /// The word for an approval of it. It is stored.
    pub fn action(self, approve_as: ApproveAs) -> &'static str {
        match self {
            Self::Correction { .. } | Self::Update { .. } => approve_as.as_str(),
            Self::Withdrawal { .. } => "withdrawal",
            Self::Adjustment { .. } => "adjustment",
            Self::PeriodReopening(_) => "reopening",
            Self::FeedChange(_) => "change",
        }
    }

    /// The ways of approving it that lead to different results.
    pub fn choices(self) -> &'static [ApproveAs] {
        match self {
            Self::Correction { old: [_, ..], .. } => &[ApproveAs::Replacement, ApproveAs::Addition],
            Self::Update { old: [], .. } => &[ApproveAs::Update],
            Self::Update { .. } => &[ApproveAs::Update, ApproveAs::Replacement],
            _ => &[ApproveAs::Replacement],
        }
    }

    /// The way that is taken unless another is named.
    pub fn usual_way(self) -> ApproveAs {
        self.choices()[0]
    }

    pub fn title(self) -> String {
        let filename = |loads: &[Load]| loads.first().map(|load| load.filename.clone()).unwrap_or_default();
        match self {
            Self::Correction { new, .. } | Self::Update { new, .. } => filename(new),
            Self::Withdrawal { loads, .. } => format!("Withdrawal of rows of {}", filename(loads)),
            Self::Adjustment { .. } => "Adjustment".to_owned(),
            Self::PeriodReopening(_) => "Reopening of a period".to_owned(),
            Self::FeedChange(_) => "Change to the feed".to_owned(),
        }
    }

    /// To follow "proposes that".
    pub fn wish(self) -> &'static str {
        match self {
            Self::Correction { .. } | Self::Update { .. } => "this file count",
            Self::Withdrawal { .. } => "these rows cease to count",
            Self::Adjustment { .. } => "this adjustment count",
            Self::PeriodReopening(_) => "these days be open again",
            Self::FeedChange(_) => "the feed change",
        }
    }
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
        if let Some(period) = self.reopens {
            return Money::new(period.totals_now.clone(), period.totals_now.clone());
        }
        let before = self.leaving.iter().chain(self.staying).chain(self.adjustments).map(|load| &load.totals);
        let whole = self
            .entering
            .iter()
            .filter(|load| !self.is_trimmed(load))
            .chain(self.staying)
            .chain(self.adjustments.iter().filter(|_| !self.withdraws_adjustments));
        let after =
            whole.map(|load| &load.totals).chain(self.carried.iter().chain(self.trimmed).map(|carry| &carry.totals));
        Money::new(Totals::sum(before)?, Totals::sum(after)?)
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
