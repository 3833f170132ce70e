//! A review as it stands.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::effect::Effect;
use super::proposal::{ApproveAs, Proposal, Terms};
use super::update::{Carry, Update};
use crate::assure::answer::Answer;
use crate::feed::revision::FeedChange;
use crate::manifest::Period;
use crate::sensitive::Erasure;
use crate::{Comment, Load, LoadId, ReviewId, ReviewKind, ReviewState, Subject, Totals};

pub const REJECTION: &str = "rejection";

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Review {
    pub id: ReviewId,
    pub feed: String,
    pub kind: ReviewKind,
    pub state: ReviewState,
    /// Name it when you decide, so that you decide what you saw.
    pub version: i32,
    pub opened_at: DateTime<Utc>,
    pub loads: Vec<Load>,
    /// What approval would replace; once decided, what it would have then.
    pub against: Vec<Load>,
    /// For a withdrawal: what else counts for that vendor and day; once decided, what did then.
    #[serde(default)]
    pub beside: Vec<Load>,
    /// For a withdrawal: how many other loads its file has.
    #[serde(default)]
    pub other_load_count: i64,
    /// Where its rows take the place of those with their keys.
    pub update: Option<Update>,
    /// Those that its figures are for: as it was proposed, as its latest approver set them, or as they are being tried.
    #[serde(default)]
    pub terms: Terms,
    /// What would count of the loads that lose lines under those terms.
    #[serde(default)]
    pub trimmed: Vec<Carry>,
    /// Counted adjustments of its days, or with its keys; once decided, those that counted then.
    #[serde(default)]
    pub adjustments: Vec<Load>,
    pub makers: Vec<String>,
    /// Why its maker proposes it. A correction has none.
    pub reason: Option<String>,
    /// The period that it would reopen.
    pub period: Option<Period>,
    pub feed_change: Option<FeedChange>,
    /// The answer that waits in it.
    pub answer: Option<Answer>,
    pub erasure: Option<Erasure>,
    /// Those of its current version.
    pub approvals: Vec<Decided>,
    pub lapsed_approvals: Vec<Decided>,
    pub rejection: Option<Decided>,
    pub comments: Vec<Comment>,
    /// The latest load that was approved for its slots since it opened, or else that has brought them other content.
    pub overtaken_by: Option<Load>,
    /// While it is open: a later load of another slot, counted or pending, that was flagged for its keys or rows.
    pub repeated_by: Option<Load>,
    /// The loads that first raised its question, where later ones have taken their place.
    #[serde(default)]
    pub raised_by: Vec<Load>,
    /// While it is open: the other open reviews of files for its slots. An approval may close them as overtaken.
    #[serde(default)]
    pub rivals: Vec<Rival>,
    /// While it is open: a counted statement that has some of its rows, and others too.
    #[serde(default)]
    pub partly_held_statement: Option<LoadId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Decided {
    pub user: String,
    /// `replacement`, `addition`, `update`, `withdrawal`, `adjustment`, `change`, `reopening`, `answer`, `archiving`, `erasure` or `rejection`.
    #[serde(rename = "as")]
    pub action: String,
    #[serde(default)]
    pub terms: Terms,
    pub version: i32,
    pub comment: String,
    pub at: DateTime<Utc>,
}

/// Another open review of the same slots.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Rival {
    pub id: ReviewId,
    pub filename: String,
    pub received_at: DateTime<Utc>,
    /// Of each of its loads.
    pub totals: Vec<Totals>,
    /// Its loads for other slots, which would not count either.
    pub other_load_count: i64,
}

impl Review {
    pub fn proposal(&self) -> Proposal<'_> {
        if let Some(change) = &self.feed_change {
            return Proposal::FeedChange(change);
        }
        if let Some(answer) = &self.answer {
            return Proposal::Answer(answer);
        }
        if let Some(erasure) = &self.erasure {
            return Proposal::Erasure(erasure);
        }
        match (&self.period, self.kind) {
            (_, ReviewKind::Archiving) => Proposal::Archiving,
            (Some(period), _) => Proposal::PeriodReopening(period),
            (None, ReviewKind::Withdrawal) => Proposal::Withdrawal { loads: &self.loads, beside: &self.beside },
            (None, ReviewKind::Adjustment) => Proposal::Adjustment { new: &self.loads, beside: &self.beside },
            (None, _) => match &self.update {
                Some(update) => Proposal::Update { new: &self.loads, old: &self.against, update },
                None => Proposal::Correction { new: &self.loads, old: &self.against },
            },
        }
    }

    pub fn is_about_rows(&self) -> bool {
        matches!(self.kind, ReviewKind::Correction | ReviewKind::Withdrawal | ReviewKind::Adjustment)
    }

    /// The way in which it was approved, or else the usual one.
    pub fn way(&self) -> ApproveAs {
        let approved = self.approvals.last().filter(|_| self.state == ReviewState::Approved);
        approved.and_then(|last| last.action.parse().ok()).unwrap_or(self.proposal().usual_way())
    }

    pub fn effect_as(&self, way: ApproveAs) -> Effect<'_> {
        Effect {
            trimmed: &self.trimmed,
            adjustments: &self.adjustments,
            withdraws_adjustments: self.terms.withdraw_adjustments,
            ..self.proposal().effect(way)
        }
    }

    pub fn effect(&self) -> Effect<'_> {
        self.effect_as(self.way())
    }

    /// While it is open: the way that its latest approver chose.
    pub fn chosen(&self) -> Option<ApproveAs> {
        self.approvals.last().filter(|_| self.state == ReviewState::Open)?.action.parse().ok()
    }

    /// The loads that approval would make count.
    pub fn incoming(&self) -> &[Load] {
        self.effect_as(ApproveAs::Replacement).entering
    }

    pub fn was_added(&self) -> bool {
        self.effect().is_addition
    }

    pub fn action_of(&self, approve_as: ApproveAs) -> &'static str {
        self.proposal().action(approve_as)
    }

    pub fn subject(&self) -> Subject {
        let arrival_id = self.loads.first().map(|load| load.arrival_id);
        Subject { arrival_id, review_id: Some(self.id), ..Subject::feed(&self.feed) }
    }
}
