//! Who may approve a review, and how many must. The page that offers a button and the act behind it both ask here.

use super::diff::Comparison;
use super::effect::Effect;
use super::proposal::ApproveAs;
use super::record::Review;
use crate::codes::code;
use crate::{Actor, Amount, Feed, LoadId, ReviewState, Role, Totals};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("You sent or proposed this, so a second person must approve it. You may reject it.")]
    Maker,
    #[error("The feed's `approvers` leave your role out, so someone else must approve this. You may reject it.")]
    NoApprover,
    #[error("This review is already {}. Nothing was changed.", .0.as_str().to_lowercase())]
    Decided(ReviewState),
    #[error(
        "This review has changed since you saw it (version {seen}, now {now}): another file arrived or was approved. \
         Nothing was changed. Look at it again before you decide."
    )]
    Stale { seen: i32, now: i32 },
    #[error("You have approved this already. It needs another person to choose the same.")]
    SamePerson,
    #[error(
        "These rows share a key with rows that already count, so adding them would count those twice. Approve them as \
         a replacement, or reject them."
    )]
    SharedKey,
    #[error(
        "These rows already count, so adding them would count them twice. Approve them as a replacement, or reject \
         them."
    )]
    AlreadyCounts,
    #[error(
        "The feed has changed since this file was read, and now puts its rows under another vendor, date or batch. \
         Reopen the file on its page, or reject it."
    )]
    ReadUnderOldFeed,
    #[error(
        "The file has one key under two dates or batches, which would count twice. Reject it, and ask for another."
    )]
    KeyTwice,
    #[error(
        "This file has all of its days' rows so far, so adding it would count the earlier ones twice. Approve it as a \
         replacement, or reject it."
    )]
    HoldsWholeDays,
    #[error(
        "This statement has some of the entries of load {0}, but not all. Beside it those would count twice, and in \
         its place the others would be lost. Reject it, or have that load withdrawn first."
    )]
    HoldsPartOfAnother(LoadId),
}

impl Obstacle {
    /// For the audit trail, which speaks of the reviewer, not to them.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Maker => "they are its maker",
            Self::NoApprover => "their role is not among the feed's approvers",
            Self::Decided(_) => "it was already decided",
            Self::Stale { .. } => "it had changed since they saw it",
            Self::SamePerson => "they had approved it already",
            Self::SharedKey => "it shares a key with what counts",
            Self::ReadUnderOldFeed => "the feed now puts its rows elsewhere",
            Self::KeyTwice => "it has one key twice",
            Self::HoldsWholeDays => "it repeats the rows that count",
            Self::HoldsPartOfAnother(_) => "it holds a part of another statement",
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
    SecondApprover, "SCREAMING_SNAKE_CASE" { PeriodClosed, AboveThreshold, #[serde(other)] Unknown }
);

impl SecondApprover {
    pub fn needed(touches_closed_date: bool, movement: &Totals, threshold: Option<Amount>) -> Option<Self> {
        let is_above = threshold.is_some_and(|threshold| movement.iter().any(|(_, moved)| moved > threshold));
        touches_closed_date.then_some(Self::PeriodClosed).or(is_above.then_some(Self::AboveThreshold))
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::PeriodClosed => "it changes a closed period",
            Self::Unknown => "of a rule that this version does not know",
            Self::AboveThreshold => "it moves more money than the feed's threshold",
        }
    }
}

/// The lowest of all that have stood since a review opened, so that lifting one for a moment gains nothing.
pub fn strictest_threshold(versions: &[Feed]) -> Option<Amount> {
    versions.iter().filter_map(|feed| feed.review.two_approvers_above).min()
}

/// Likewise the roles that every one of these versions admits. Where there is none, those of the latest.
pub fn strictest_approvers(versions: &[Feed]) -> Vec<Role> {
    let latest = versions.last().map(|feed| feed.review.approving_roles()).unwrap_or_default();
    let always = |role: &&Role| versions.iter().all(|feed| feed.review.approving_roles().contains(role));
    Some(latest.iter().filter(always).copied().collect::<Vec<_>>()).filter(|roles| !roles.is_empty()).unwrap_or(latest)
}

/// For one way of approving. `closed` are the loads that have a closed date.
pub fn second_approver(
    effect: Effect<'_>,
    closed: &[LoadId],
    compared: Option<&Comparison>,
    threshold: Option<Amount>,
) -> Option<SecondApprover> {
    let moved = compared.map(|compared| if effect.is_addition { &compared.new_gross } else { &compared.diff.movement });
    let is_closed = effect.loads().any(|load| closed.contains(&load.id));
    let mut moved = moved.cloned().unwrap_or_default();
    for (currency, amount) in effect.withdrawn_adjustments().iter().flat_map(|load| load.totals.iter()) {
        // A sum that is too long to hold is above any threshold already.
        let _ = moved.add(currency, amount.magnitude());
    }
    SecondApprover::needed(is_closed, &moved, threshold)
}

/// What is known about one way of approving a review.
#[derive(Debug, Default)]
pub struct ApprovalFacts {
    pub second_approver: Option<SecondApprover>,
    /// Today's feed puts its rows in other slots, where they would count beside their own resend.
    pub is_misplaced: bool,
    /// The counted loads that it would be added beside.
    pub neighbours: Vec<Neighbour>,
    pub shares_a_key: bool,
    /// Two of its own loads do, where rows are known by their keys.
    pub repeats_a_key: bool,
    /// It would be added, though its file has what counts too.
    pub holds_whole_days: bool,
    pub partly_held_statement: Option<LoadId>,
    /// `None` stands for all who decide.
    pub approvers: Option<Vec<Role>>,
}

/// How a counted load relates to a pending one that would be added beside it.
#[derive(Debug)]
pub struct Neighbour {
    /// It stands in another slot, or is an earlier reading of the same arrival.
    pub is_superseded: bool,
    pub has_same_bytes: bool,
    pub has_same_totals: bool,
    pub has_same_vendor_and_batch: bool,
    pub has_same_content: bool,
}

impl Neighbour {
    fn is_the_same_file(&self) -> bool {
        match self.is_superseded {
            true => self.has_same_bytes || self.has_same_totals || self.has_same_vendor_and_batch,
            false => self.has_same_bytes || self.has_same_content,
        }
    }
}

impl ApprovalFacts {
    /// Why nobody can approve it in this way.
    pub fn obstacle(&self) -> Option<Obstacle> {
        let counts_already = self.neighbours.iter().any(Neighbour::is_the_same_file);
        let obstacles = [
            self.is_misplaced.then_some(Obstacle::ReadUnderOldFeed),
            self.repeats_a_key.then_some(Obstacle::KeyTwice),
            self.partly_held_statement.map(Obstacle::HoldsPartOfAnother),
            counts_already.then_some(Obstacle::AlreadyCounts),
            self.shares_a_key.then_some(Obstacle::SharedKey),
            self.holds_whole_days.then_some(Obstacle::HoldsWholeDays),
        ];
        obstacles.into_iter().flatten().next()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approval {
    FirstOfTwo,
    Final,
}

pub fn position(review: &Review, actor: &Actor) -> Position {
    Position { state: review.state, version: review.version, actor_is_maker: review.makers.contains(&actor.name) }
}

/// What it would do if `actor`, who may decide reviews and saw version `seen`, approved in this way.
pub fn approval(
    review: &Review,
    actor: &Actor,
    seen: i32,
    approve_as: ApproveAs,
    facts: &ApprovalFacts,
) -> Result<Approval, Obstacle> {
    position(review, actor).check_approval(seen)?;
    if facts.approvers.as_ref().is_some_and(|roles| !actor.is_among(roles)) {
        return Err(Obstacle::NoApprover);
    }
    if let Some(obstacle) = facts.obstacle() {
        return Err(obstacle);
    }
    let alike = || {
        review
            .approvals
            .iter()
            .filter(|given| given.action == review.action_of(approve_as) && given.terms == review.terms)
    };
    match alike().next() {
        _ if facts.second_approver.is_none() || alike().any(|given| given.user != actor.name) => Ok(Approval::Final),
        Some(_) => Err(Obstacle::SamePerson),
        None => Ok(Approval::FirstOfTwo),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Scope, UserId};

    /// Version 2 of a review that max made. Each approval is a name and a way.
    fn review(state: &str, approvals: &[(&str, &str)]) -> Review {
        let at = "2026-05-01T00:00:00Z";
        let approval =
            |(user, way): &(&str, &str)| json!({"user": user, "as": way, "version": 2, "comment": "", "at": at});
        serde_json::from_value(json!({
            "id": 1, "feed": "sales", "kind": "CORRECTION", "state": state, "version": 2, "opened_at": at, "loads": [],
            "against": [], "makers": ["max"], "approvals": approvals.iter().map(approval).collect::<Vec<_>>(),
            "lapsed_approvals": [], "comments": [],
        }))
        .unwrap()
    }

    #[test]
    #[rustfmt::skip]
    fn the_table() {
        let one = ApprovalFacts::default();
        let two = ApprovalFacts { second_approver: Some(SecondApprover::PeriodClosed), ..ApprovalFacts::default() };
        let twice = ApprovalFacts { repeats_a_key: true, ..ApprovalFacts::default() };
        let admins = ApprovalFacts { approvers: Some(vec![Role::Admin]), ..ApprovalFacts::default() };
        let table = [
            (review("OPEN", &[]),                       "ana", 2, &admins, Err(Obstacle::NoApprover)),
            (review("OPEN", &[]),                       "ana", 2, &one,   Ok(Approval::Final)),
            (review("OPEN", &[]),                       "max", 2, &one,   Err(Obstacle::Maker)),
            (review("OPEN", &[]),                       "ana", 1, &one,   Err(Obstacle::Stale { seen: 1, now: 2 })),
            (review("LAPSED", &[]),                     "ana", 2, &one,   Err(Obstacle::Decided(ReviewState::Lapsed))),
            (review("OPEN", &[]),                       "ana", 2, &twice, Err(Obstacle::KeyTwice)),
            (review("OPEN", &[]),                       "ana", 2, &two,   Ok(Approval::FirstOfTwo)),
            (review("OPEN", &[("ana", "replacement")]), "ana", 2, &two,   Err(Obstacle::SamePerson)),
            (review("OPEN", &[("eve", "addition")]),    "ana", 2, &two,   Ok(Approval::FirstOfTwo)),
            (review("OPEN", &[("eve", "replacement")]), "ana", 2, &two,   Ok(Approval::Final)),
        ];
        for (review, name, seen, facts, expected) in table {
            let actor = Actor::new(UserId(1), name.to_owned(), Role::Reviewer, Scope::All);
            assert_eq!(approval(&review, &actor, seen, ApproveAs::Replacement, facts), expected, "{name}: {review:?}");
        }
    }
}
