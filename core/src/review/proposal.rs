//! What a review proposes. Each kind says what it changes, and pages, figures and approval all go by that.

use serde::{Deserialize, Serialize};

use super::effect::Effect;
use super::update::Update;
use crate::Load;
use crate::assure::answer::Answer;
use crate::codes::code;
use crate::feed::Pattern;
use crate::feed::revision::FeedChange;
use crate::manifest::Period;
use crate::sensitive::Erasure;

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
    Answer(&'a Answer),
    Archiving,
    Erasure(&'a Erasure),
}

/// What an approval says besides its way. Two approvers must say the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Terms {
    /// Lines of the file that do not count. In order.
    pub without_lines: Vec<i32>,
    /// The adjustments of its days cease to count.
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

impl<'a> Proposal<'a> {
    pub fn effect(self, approve_as: ApproveAs) -> Effect<'a> {
        let nothing = Effect::default();
        match self {
            // Rows without keys that the file has too give way, or they would count twice.
            Self::Update { new, old, update } if approve_as == ApproveAs::Addition && update.meets_keyless_rows => {
                let (staying, leaving) = old.split_at(update.untouched);
                Effect { entering: new, leaving, staying, carried: &update.carried, is_update: true, ..nothing }
            }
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
            Self::Answer(answer) => Effect { answers: Some(answer), ..nothing },
            Self::Archiving => Effect { archives: true, ..nothing },
            Self::Erasure(erasure) => Effect { erases: Some(erasure), ..nothing },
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
            Self::Answer(_) => "answer",
            Self::Archiving => "archiving",
            Self::Erasure(_) => "erasure",
        }
    }

    /// The ways of approving it that lead to different results.
    pub fn choices(self) -> &'static [ApproveAs] {
        match self {
            _ if self.is_growing() => &[ApproveAs::Replacement],
            Self::Correction { old: [_, ..], .. }
            | Self::Update { update: Update { meets_keyless_rows: true, .. }, .. } => {
                &[ApproveAs::Replacement, ApproveAs::Addition]
            }
            Self::Update { old: [], .. } => &[ApproveAs::Update],
            Self::Update { .. } => &[ApproveAs::Update, ApproveAs::Replacement],
            _ => &[ApproveAs::Replacement],
        }
    }

    /// Its file has all of its slots' rows so far.
    pub fn is_growing(self) -> bool {
        match self {
            Self::Correction { new, .. } | Self::Update { new, .. } => {
                new.iter().any(|load| load.pattern == Some(Pattern::Growing))
            }
            _ => false,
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
            Self::Answer(answer) => format!("Answer {}", answer.id),
            Self::Archiving => "Archiving of the feed".to_owned(),
            Self::Erasure(erasure) => erasure.title(),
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
            Self::Answer(_) => "this answer stand",
            Self::Archiving => "the feed be archived, so that its files are no longer missed",
            Self::Erasure(_) => "this be erased for good",
        }
    }
}
