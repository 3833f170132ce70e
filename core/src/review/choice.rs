//! The ways of approving a review, each with what reports would then hold.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::diff::{Diff, Money, Shape};
use super::effect::Effect;
use super::{ApproveAs, Review, SecondApprover};
use crate::{Inexact, Reason, counted};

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
    /// Why it takes two people, if it does.
    #[serde(default)]
    pub second_approver: Option<SecondApprover>,
    /// What it does to each closed period that it touches.
    #[serde(default)]
    pub closed_periods: Vec<PeriodChange>,
    /// Where it changes several months: each of them, by the rows' own dates.
    #[serde(default)]
    pub months: Vec<PeriodChange>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct PeriodChange {
    pub from: NaiveDate,
    pub to: NaiveDate,
    #[serde(flatten)]
    pub money: Money,
}

impl PeriodChange {
    fn sentence(&self, name: String) -> String {
        let Money { before, after, net } = &self.money;
        let [before, after, net] = [before, after, net].map(|totals| totals.grouped());
        format!("{name} would go from {before} to {after}, a change of {net}.")
    }
}

impl Choice {
    pub fn of(
        review: &Review,
        diff: &Diff,
        way: ApproveAs,
        second_approver: Option<SecondApprover>,
        [closed_periods, months]: [Vec<PeriodChange>; 2],
    ) -> Result<Self, Inexact> {
        let effect = review.effect_as(way);
        let action = review.action_of(way);
        let alike = review.approvals.iter().filter(|given| given.action == action && given.terms == review.terms);
        Ok(Self {
            action: action.to_owned(),
            money: effect.money()?,
            warning: twice(effect, diff),
            approvers: alike.map(|given| given.user.clone()).collect(),
            second_approver,
            closed_periods,
            months,
        })
    }

    /// What it does to closed periods and to months.
    pub fn period_sentences(&self) -> Vec<String> {
        let closed =
            self.closed_periods.iter().map(|own| own.sentence(format!("The closed period {} to {}", own.from, own.to)));
        let is_told =
            |month: &&PeriodChange| self.closed_periods.iter().any(|own| (own.from, own.to) == (month.from, month.to));
        let months = self.months.iter().filter(|month| !is_told(month));
        closed.chain(months.map(|month| month.sentence(month.from.format("%B %Y").to_string()))).collect()
    }

    pub fn approve_as(&self) -> ApproveAs {
        self.action.parse().unwrap_or(ApproveAs::Replacement)
    }
}

/// Whether it takes a look at its rows to tell which way of approving it is the likeliest.
pub fn may_be_an_addition(review: &Review) -> bool {
    review.chosen().is_none() && review.proposal().choices().contains(&ApproveAs::Addition)
}

pub fn suggests_adding(diff: &Diff) -> bool {
    diff.shape == Shape::NothingInCommon
}

fn twice(effect: Effect<'_>, diff: &Diff) -> Option<String> {
    let is_adjusted = effect.entering.iter().any(|load| load.flags.contains(&Reason::Adjusted));
    let said = [
        (effect.is_addition && diff.unchanged > 0)
            .then(|| format!("{} that the counted file has too would count twice.", counted(diff.unchanged, "row"))),
        (effect.is_addition && diff.changed > 0).then(|| {
            format!("For {}, the old version and the new would both count.", counted(diff.changed, "changed row"))
        }),
        (is_adjusted && !effect.adjustments.is_empty() && !effect.withdraws_adjustments)
            .then(|| "The adjustment would go on counting beside these rows.".to_owned()),
    ];
    Some(said.into_iter().flatten().collect::<Vec<_>>().join(" ")).filter(|said| !said.is_empty())
}
