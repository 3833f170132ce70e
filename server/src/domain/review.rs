//! When a review may be decided, and by how many.

use super::codes::{ReviewState, code};
use super::money::{Amount, Totals};

code!(
    /// What approval does to the loads that already count in the review's slots.
    ApproveAs, "snake_case" { Replacement, Addition }
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("You sent or proposed this, so a second person must approve it. You may reject it.")]
    Maker,
    #[error("This review is already {}. Nothing was changed.", .0.as_str().to_lowercase())]
    Decided(ReviewState),
    #[error(
        "This review has changed since you saw it (version {seen}, now {now}): another file arrived or was \
         approved. Nothing was changed. Look at it again before you decide."
    )]
    Stale { seen: i32, now: i32 },
    #[error("You have approved this already. It needs another person to choose the same.")]
    SamePerson,
    #[error(
        "These rows share a key with rows that already count, so adding them would count those twice. \
         Approve them as a replacement, or reject them."
    )]
    SharedKey,
    #[error(
        "These rows already count, so adding them would count them twice. Approve them as a replacement, or reject them."
    )]
    AlreadyCounts,
    #[error(
        "The feed has changed since this file was read, and now puts its rows under another vendor, date or batch. \
         Reopen the file on its page, or reject it."
    )]
    ReadUnderOldFeed,
}

impl Obstacle {
    /// For the audit trail, which speaks of the reviewer, not to them.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Maker => "they are its maker",
            Self::Decided(_) => "it was already decided",
            Self::Stale { .. } => "it had changed since they saw it",
            Self::SamePerson => "they had approved it already",
            Self::SharedKey => "it shares a key with what counts",
            Self::ReadUnderOldFeed => "the feed now puts its rows elsewhere",
            Self::AlreadyCounts => "its rows already count",
        }
    }
}

/// A review as it stands under its feed's lock.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub state: ReviewState,
    pub version: i32,
    pub actor_is_maker: bool,
}

impl Position {
    pub fn check_approval(self, seen: i32) -> Result<(), Obstacle> {
        if self.actor_is_maker {
            return Err(Obstacle::Maker);
        }
        self.check_rejection(Some(seen))
    }

    pub fn check_rejection(self, seen: Option<i32>) -> Result<(), Obstacle> {
        match seen {
            _ if self.state != ReviewState::Open => Err(Obstacle::Decided(self.state)),
            Some(seen) if seen != self.version => Err(Obstacle::Stale { seen, now: self.version }),
            _ => Ok(()),
        }
    }
}

code!(
    /// Why one approver is not enough.
    SecondApprover, "SCREAMING_SNAKE_CASE" { PeriodClosed, AboveThreshold }
);

impl SecondApprover {
    pub fn needed(touches_closed_date: bool, movement: &Totals, threshold: Option<Amount>) -> Option<Self> {
        let is_above = threshold.is_some_and(|threshold| movement.iter().any(|(_, moved)| moved > threshold));
        touches_closed_date.then_some(Self::PeriodClosed).or(is_above.then_some(Self::AboveThreshold))
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::PeriodClosed => "it changes a closed period",
            Self::AboveThreshold => "it moves more money than the feed's threshold",
        }
    }
}
