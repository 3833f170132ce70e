//! Approving and rejecting. The swap of what counts is one transaction.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Review, diff, version};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::{ReviewState, Status};
use crate::domain::ids::{FeedId, LoadId, ReviewId};
use crate::domain::review::{ApproveAs, Obstacle, Position};
use crate::limits;
use crate::service::loads::Load;
use crate::service::{Error, Result, Service, checked_reason, checked_text};

pub(super) const REJECTION: &str = "rejection";

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    /// The version that the reviewer saw. An approval needs it.
    pub version: Option<i32>,
    /// A rejection needs it.
    pub comment: Option<String>,
    #[serde(rename = "as")]
    pub approve_as: Option<ApproveAs>,
}

impl Verdict {
    fn comment(&self) -> Result<&str> {
        checked_text("comment", self.comment.as_deref().unwrap_or_default(), limits::COMMENT_BYTES)
    }
}

impl Service {
    pub async fn approve(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        let (mut change, review) = self.lock_review(actor, id).await?;
        let approve_as = verdict.approve_as.unwrap_or(ApproveAs::Replacement);
        let unversioned =
            || Error::Invalid("An approval must name the `version` of the review that you saw.".to_owned());
        let seen = verdict.version.ok_or_else(unversioned)?;
        let mut obstacle = position(&review, actor).check_approval(seen).err();
        if obstacle.is_none() && approve_as == ApproveAs::Addition {
            obstacle = obstacle_to_adding(&mut change, &review).await?;
        }
        if let Some(obstacle) = obstacle {
            let after = json!({"version": seen, "as": approve_as, "cause": obstacle.cause()});
            change.record(Action::ApprovalRefused, subject(&review), Json::Null, after);
            change.commit().await?;
            return Err(obstacle.into());
        }

        close(&mut change, &review, actor, ReviewState::Approved, approve_as.as_str(), verdict.comment()?).await?;
        // First, or the unique index would see two counted loads.
        if approve_as == ApproveAs::Replacement {
            let successors: HashMap<_, _> = review.loads.iter().map(|load| (load.slot_id, load.id)).collect();
            let moved_into =
                |old: &Load| review.loads.iter().find(|load| load.supersedes.contains(&old.id)).map(|load| load.id);
            let successor = |old: &Load| successors.get(&old.slot_id).copied().or_else(|| moved_into(old));
            move_loads(&mut change, &review, &review.against, Status::Superseded, false, successor).await?;
        }
        move_loads(&mut change, &review, &review.loads, Status::Accepted, approve_as == ApproveAs::Addition, |_| None)
            .await?;
        version::note_counted(&mut change, &review.feed, &review.slots()).await?;
        finish(change, id).await
    }

    pub async fn reject(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        let (mut change, review) = self.lock_review(actor, id).await?;
        position(&review, actor).check_rejection(verdict.version)?;
        let reason = checked_reason("you reject it", verdict.comment()?)?;
        close_rejected(&mut change, &review, actor, reason).await?;
        finish(change, id).await
    }

    async fn lock_review(&self, actor: &Actor, id: ReviewId) -> Result<(Change, Review)> {
        actor.require(Permission::Decide)?;
        let mut change = Change::begin(&self.pool, &actor.name).await?;
        let feed = sqlx::query_scalar!("SELECT feed_id FROM loadgate.reviews WHERE id = $1", id.0);
        if let Some(feed) = feed.fetch_optional(change.db()).await? {
            change.lock_feed(FeedId(feed)).await?;
        }
        let review = super::one(change.db(), id).await?;
        Ok((change, review))
    }
}

/// The feed must be locked.
pub async fn reject_for_reopening(change: &mut Change, actor: &Actor, id: ReviewId, comment: &str) -> Result<()> {
    let review = super::one(change.db(), id).await?;
    close_rejected(change, &review, actor, &format!("The file was reopened: {comment}")).await
}

async fn close_rejected(change: &mut Change, review: &Review, actor: &Actor, reason: &str) -> Result<()> {
    close(change, review, actor, ReviewState::Rejected, REJECTION, reason).await?;
    move_loads(change, review, &review.loads, Status::Rejected, false, |_| None).await
}

fn position(review: &Review, actor: &Actor) -> Position {
    Position { state: review.state, version: review.version, actor_is_maker: review.makers.contains(&actor.name) }
}

fn subject(review: &Review) -> Subject {
    let arrival_id = review.loads.first().map(|load| load.arrival_id);
    Subject { arrival_id, review_id: Some(review.id), ..Subject::feed(&review.feed) }
}

async fn obstacle_to_adding(change: &mut Change, review: &Review) -> Result<Option<Obstacle>> {
    // The very bytes that count, read another way. A copy that arrived by itself may really be a second file.
    if review.against.iter().any(|old| review.loads.iter().any(|load| load.supersedes.contains(&old.id))) {
        return Ok(Some(Obstacle::AlreadyCounts));
    }
    Ok(diff::shares_a_key(change.db(), review).await?.then_some(Obstacle::SharedKey))
}

async fn close(
    change: &mut Change,
    review: &Review,
    actor: &Actor,
    state: ReviewState,
    action: &str,
    comment: &str,
) -> Result<()> {
    let against: Vec<LoadId> = review.against.iter().map(|load| load.id).collect();
    sqlx::query!(
        "WITH decision AS (
             INSERT INTO loadgate.review_decisions (review_id, version, user_id, action, comment) VALUES ($1, $2, $3, $4, $5)
         )
         UPDATE loadgate.reviews SET state = $6, against = $7 WHERE id = $1",
        review.id.0,
        review.version,
        actor.id.0,
        action,
        comment,
        state.as_str(),
        &against as _
    )
    .execute(change.db())
    .await?;
    let event = if state == ReviewState::Approved { Action::ReviewApproved } else { Action::ReviewRejected };
    let after =
        json!({"state": state, "version": review.version, "as": action, "comment": comment, "against": against});
    change.record(event, subject(review), json!({"state": review.state}), after);
    Ok(())
}

async fn move_loads(
    change: &mut Change,
    review: &Review,
    loads: &[Load],
    status: Status,
    as_addition: bool,
    successor: impl Fn(&Load) -> Option<LoadId>,
) -> Result<()> {
    let (ids, successors): (Vec<LoadId>, Vec<Option<LoadId>>) =
        loads.iter().map(|load| (load.id, successor(load))).unzip();
    sqlx::query!(
        "UPDATE loadgate.loads load SET status = $3, is_addition = is_addition OR $4, superseded_by = moved.successor
         FROM unnest($1::bigint[], $2::bigint[]) AS moved (id, successor) WHERE load.id = moved.id",
        &ids as _,
        &successors as _,
        status.as_str(),
        as_addition
    )
    .execute(change.db())
    .await?;
    let action = match status {
        Status::Accepted => Action::LoadAccepted,
        Status::Superseded => Action::LoadSuperseded,
        _ => Action::LoadRejected,
    };
    for (load, successor) in loads.iter().zip(successors) {
        let after =
            json!({"status": status, "is_addition": load.is_addition || as_addition, "superseded_by": successor});
        change.record(
            action,
            Subject { review_id: Some(review.id), ..load.subject() },
            json!({"status": load.status}),
            after,
        );
        if status == Status::Accepted || load.status == Status::Accepted {
            change.note_counting(load.id, status == Status::Accepted);
        }
    }
    Ok(())
}

async fn finish(mut change: Change, id: ReviewId) -> Result<Review> {
    let review = super::one(change.db(), id).await?;
    change.commit().await?;
    Ok(review)
}
