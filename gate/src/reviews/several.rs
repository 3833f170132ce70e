//! Deciding several reviews in one act. Each keeps its own version, rules, transaction and audit event.

use std::collections::HashMap;

use loadgate_core::review::proposal::ApproveAs;
use loadgate_core::{Actor, Permission, ReviewId, ReviewState, limits};
use serde::{Deserialize, Serialize};

use super::decide::Verdict;
use crate::db::types::numbers;
use crate::{Error, Result, Service, checked_reason, invalid};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Several {
    pub reviews: Vec<Chosen>,
    /// Otherwise they are rejected, which needs a comment.
    pub approve: bool,
    #[serde(default)]
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ChosenReview)]
pub struct Chosen {
    pub id: ReviewId,
    pub version: i32,
    #[serde(rename = "as")]
    pub approve_as: Option<ApproveAs>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = ReviewOutcome)]
pub struct Outcome {
    pub id: ReviewId,
    /// `OPEN` after the first of two approvals, and null if it was refused.
    pub state: Option<ReviewState>,
    pub refusal: Option<String>,
    /// If it was refused because several reviews of one slot were chosen: the latest of those.
    #[serde(default)]
    pub latest: Option<ReviewId>,
}

impl Service {
    pub async fn decide_several(&self, actor: &Actor, several: &Several) -> Result<Vec<Outcome>> {
        actor.require_role(Permission::Decide)?;
        if !(1..=limits::SEVERAL_REVIEWS).contains(&several.reviews.len()) {
            return Err(invalid!("Choose from 1 to {} reviews.", limits::SEVERAL_REVIEWS));
        }
        if !several.approve {
            checked_reason("you reject them", &several.comment)?;
        }
        let mut latest =
            if several.approve { self.latest_of_rivals(actor, &several.reviews).await? } else { HashMap::new() };
        let mut outcomes = Vec::new();
        for &Chosen { id, version, approve_as } in &several.reviews {
            if let Some(latest) = latest.remove(&id) {
                let refusal = format!(
                    "Several of those that you chose are about the same day. Decide the latest, review {latest}, by \
                     itself."
                );
                outcomes.push(Outcome { id, state: None, refusal: Some(refusal), latest: Some(latest) });
                continue;
            }
            let verdict = Verdict {
                version: Some(version),
                comment: Some(several.comment.clone()),
                approve_as,
                overtakes: Vec::new(),
            };
            let decided = if several.approve {
                self.approve(actor, id, &verdict).await
            } else {
                self.reject(actor, id, &verdict).await
            };
            outcomes.push(match decided {
                Ok(review) => Outcome { id, state: Some(review.state), refusal: None, latest: None },
                Err(fault @ (Error::Database(_) | Error::Internal(_))) => return Err(fault),
                Err(refusal) => Outcome { id, state: None, refusal: Some(refusal.to_string()), latest: None },
            });
        }
        Ok(outcomes)
    }

    /// For each of the open ones that shares a slot with another: the one whose file came last.
    async fn latest_of_rivals(&self, actor: &Actor, chosen: &[Chosen]) -> Result<HashMap<ReviewId, ReviewId>> {
        let scope = actor.require(Permission::Decide)?;
        let rivals = sqlx::query_file!(
            "sql/reviews/latest_of_rivals.sql",
            &numbers(chosen.iter().map(|review| &review.id)),
            scope.names()
        );
        Ok(rivals
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(|review| (ReviewId(review.id), ReviewId(review.latest)))
            .collect())
    }
}
