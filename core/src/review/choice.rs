//! The ways of approving a review, each with what reports would then hold.

use serde::{Deserialize, Serialize};

use super::diff::{Diff, Money, Shape};
use super::proposal::ApproveAs;
use super::record::Review;
use crate::{Inexact, ReviewState, counted};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Choice {
    /// The word for such an approval.
    #[serde(rename = "as")]
    pub action: String,
    #[serde(flatten)]
    pub money: Money,
    /// Of rows that would count twice.
    pub warning: Option<String>,
    /// Those who have chosen it.
    pub approvers: Vec<String>,
}

impl Choice {
    pub fn approve_as(&self) -> ApproveAs {
        self.action.parse().unwrap_or(ApproveAs::Replacement)
    }
}

/// First the one that an approver has chosen, or else the one that the diff suggests. A decided review has none.
pub fn choices(review: &Review, diff: &Diff) -> Result<Vec<Choice>, Inexact> {
    let suggested =
        if diff.shape == Shape::NothingInCommon { ApproveAs::Addition } else { review.proposal().usual_way() };
    let mut ways =
        Vec::from_iter(review.proposal().choices().iter().copied().filter(|_| review.state == ReviewState::Open));
    ways.sort_by_key(|way| *way != review.chosen().unwrap_or(suggested));
    let choice = |way: ApproveAs| {
        let effect = review.effect_as(way);
        let action = review.action_of(way);
        let approvers = review
            .approvals
            .iter()
            .filter(|given| given.action == action && given.terms == review.terms)
            .map(|given| given.user.clone());
        let warning = twice(diff).filter(|_| effect.is_addition);
        Ok(Choice { action: action.to_owned(), money: effect.money()?, warning, approvers: approvers.collect() })
    };
    ways.into_iter().map(choice).collect()
}

fn twice(diff: &Diff) -> Option<String> {
    let same = (diff.unchanged > 0)
        .then(|| format!("{} that the counted file has too would count twice.", counted(diff.unchanged, "row")));
    let changed = (diff.changed > 0).then(|| {
        format!("For {}, the old version and the new would both count.", counted(diff.changed, "changed row"))
    });
    Some(same.into_iter().chain(changed).collect::<Vec<_>>().join(" ")).filter(|said| !said.is_empty())
}
