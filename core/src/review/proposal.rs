//! What a review proposes. Each kind says what it changes, and pages, figures and approval all go by that.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::diff::Money;
use crate::codes::code;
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
    /// `beside` is what else counts for their vendor and day.
    Withdrawal {
        loads: &'a [Load],
        beside: &'a [Load],
    },
    PeriodReopening(&'a Period),
}

/// How an update meets the loads that a review is against, which stand in this order: those that it leaves alone,
/// those that it supersedes whole, then one for each of `carried`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Update {
    pub untouched: usize,
    /// Those of the review's own slots first.
    pub carried: Vec<Carry>,
    pub carried_in_own_slots: usize,
}

/// The rows of a load that go on counting when it ceases to.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Carry {
    pub source: LoadId,
    pub row_count: i64,
    pub totals: Totals,
    /// The parts and lines of the others.
    #[serde(skip)]
    pub dropped: Vec<(i16, i32)>,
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
    pub is_addition: bool,
    pub is_update: bool,
    pub reopens: Option<&'a Period>,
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
            Self::Withdrawal { loads, beside } => Effect { leaving: loads, staying: beside, ..nothing },
            Self::PeriodReopening(period) => Effect { reopens: Some(period), ..nothing },
        }
    }

    /// The word for an approval of it. It is stored.
    pub fn action(self, approve_as: ApproveAs) -> &'static str {
        match self {
            Self::Correction { .. } | Self::Update { .. } => approve_as.as_str(),
            Self::Withdrawal { .. } => "withdrawal",
            Self::PeriodReopening(_) => "reopening",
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
            Self::PeriodReopening(_) => "Reopening of a period".to_owned(),
        }
    }

    /// To follow "proposes that".
    pub fn wish(self) -> &'static str {
        match self {
            Self::Correction { .. } | Self::Update { .. } => "this file count",
            Self::Withdrawal { .. } => "these rows cease to count",
            Self::PeriodReopening(_) => "these days be open again",
        }
    }
}

impl<'a> Effect<'a> {
    pub fn loads(self) -> impl Iterator<Item = &'a Load> {
        self.entering.iter().chain(self.leaving)
    }

    pub fn money(self) -> Result<Money, Inexact> {
        if let Some(period) = self.reopens {
            return Money::new(period.totals_now.clone(), period.totals_now.clone());
        }
        let total = |loads: &[Load]| Totals::sum(loads.iter().chain(self.staying).map(|load| &load.totals));
        let entering = total(self.entering)?;
        Money::new(
            total(self.leaving)?,
            Totals::sum(self.carried.iter().map(|carry| &carry.totals).chain([&entering]))?,
        )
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
        [self.leaving.iter().map(leave).collect(), self.entering.iter().map(enter).collect()]
    }

    pub fn afterwards(self) -> &'static str {
        match self {
            Self { reopens: Some(_), .. } => "From then on, these days were open.",
            Self { entering: [], .. } => "From then on, its rows no longer counted.",
            Self { is_update: true, .. } => "From then on, its rows counted in place of those with their keys.",
            Self { is_addition: true, .. } => "From then on, its rows counted beside the others.",
            _ => "From then on, reports showed its rows alone.",
        }
    }
}
