//! What a review proposes. Each kind says what it changes, and pages, figures and approval all go by that.

use std::collections::HashMap;

use super::diff::Money;
use crate::codes::code;
use crate::manifest::Period;
use crate::{Inexact, Load, LoadId, Status, Totals};

code!(
    /// What approval does to the loads that already count in the review's slots.
    ApproveAs, "snake_case" { Replacement, Addition }
);

#[derive(Clone, Copy, Debug)]
pub enum Proposal<'a> {
    Correction {
        new: &'a [Load],
        old: &'a [Load],
    },
    /// `beside` is what else counts for their vendor and day.
    Withdrawal {
        loads: &'a [Load],
        beside: &'a [Load],
    },
    PeriodReopening(&'a Period),
}

/// What an approval changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect<'a> {
    pub entering: &'a [Load],
    pub leaving: &'a [Load],
    /// What goes on counting beside them.
    pub staying: &'a [Load],
    pub is_addition: bool,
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
            Self::Correction { new, old } if approve_as == ApproveAs::Addition => {
                Effect { entering: new, staying: old, is_addition: true, ..nothing }
            }
            Self::Correction { new, old } => Effect { entering: new, leaving: old, ..nothing },
            Self::Withdrawal { loads, beside } => Effect { leaving: loads, staying: beside, ..nothing },
            Self::PeriodReopening(period) => Effect { reopens: Some(period), ..nothing },
        }
    }

    /// The word for an approval of it. It is stored.
    pub fn action(self, approve_as: ApproveAs) -> &'static str {
        match self {
            Self::Correction { .. } => approve_as.as_str(),
            Self::Withdrawal { .. } => "withdrawal",
            Self::PeriodReopening(_) => "reopening",
        }
    }

    /// The ways of approving it that lead to different results.
    pub fn choices(self) -> &'static [ApproveAs] {
        match self {
            Self::Correction { old: [_, ..], .. } => ApproveAs::ALL,
            _ => &[ApproveAs::Replacement],
        }
    }

    pub fn title(self) -> String {
        let filename = |loads: &[Load]| loads.first().map(|load| load.filename.clone()).unwrap_or_default();
        match self {
            Self::Correction { new, .. } => filename(new),
            Self::Withdrawal { loads, .. } => format!("Withdrawal of rows of {}", filename(loads)),
            Self::PeriodReopening(_) => "Reopening of a period".to_owned(),
        }
    }

    /// To follow "proposes that".
    pub fn wish(self) -> &'static str {
        match self {
            Self::Correction { .. } => "this file count",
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
        Money::new(total(self.leaving)?, total(self.entering)?)
    }

    /// Those that leave, then those that enter. A load that nothing takes the place of is withdrawn.
    pub fn moves(self) -> [Vec<Move<'a>>; 2] {
        let by_slot: HashMap<_, _> = self.entering.iter().map(|new| (new.slot_id, new)).collect();
        let leave = |load: &'a Load| {
            let from_elsewhere = || self.entering.iter().find(|new| new.supersedes.contains(&load.id));
            let superseded_by = by_slot.get(&load.slot_id).copied().or_else(from_elsewhere).map(|new| new.id);
            let to = if superseded_by.is_some() { Status::Superseded } else { Status::Withdrawn };
            Move { load, to, is_addition: load.is_addition, superseded_by }
        };
        let enter = |load| Move { load, to: Status::Accepted, is_addition: self.is_addition, superseded_by: None };
        [self.leaving.iter().map(leave).collect(), self.entering.iter().map(enter).collect()]
    }

    pub fn afterwards(self) -> &'static str {
        match self {
            Self { reopens: Some(_), .. } => "From then on, these days were open.",
            Self { entering: [], .. } => "From then on, its rows no longer counted.",
            Self { is_addition: true, .. } => "From then on, its rows counted beside the others.",
            _ => "From then on, reports showed its rows alone.",
        }
    }
}
