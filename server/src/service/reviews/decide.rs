//! Approving, rejecting and commenting.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sqlx::PgConnection;

use super::{Review, addition, effect};
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::Action;
use crate::domain::codes::{ReviewKind, ReviewState};
use crate::domain::ids::{FeedId, LoadId, ReviewId};
use crate::domain::money::Totals;
use crate::domain::review::{ApproveAs, Obstacle, Position, SecondApprover};
use crate::limits;
use crate::service::{Error, Result, Service, checked_reason, checked_text, feeds, intake, periods};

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
    /// The review stays open if this is the first of two approvals.
    pub async fn approve(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        let (mut change, review) = self.lock_review(actor, id).await?;
        let approve_as = verdict.approve_as.unwrap_or(ApproveAs::Replacement);
        let unversioned =
            || Error::Invalid("An approval must name the `version` of the review that you saw.".to_owned());
        let seen = verdict.version.ok_or_else(unversioned)?;
        if approve_as == ApproveAs::Addition && review.kind != ReviewKind::Correction {
            return Err(Error::Invalid("Only a file can be approved as an addition. Leave `as` out.".to_owned()));
        }
        let action = review.action_of(approve_as);
        let alike: Vec<&str> = review
            .approvals
            .iter()
            .filter(|approval| approval.action == action)
            .map(|approval| approval.user.as_str())
            .collect();
        let (for_replacement, for_addition) = self.second_approvers(change.db(), &review).await?;
        let is_first_of_two = if approve_as == ApproveAs::Addition { for_addition } else { for_replacement }.is_some()
            && alike.iter().all(|user| *user == actor.name);

        let mut obstacle = position(&review, actor).check_approval(seen).err();
        if obstacle.is_none() && is_misplaced(change.db(), &review).await? {
            obstacle = Some(Obstacle::ReadUnderOldFeed);
        }
        if obstacle.is_none() && approve_as == ApproveAs::Addition {
            obstacle = addition::obstacle(change.db(), &review).await?;
        }
        if let Some(obstacle) = obstacle.or((is_first_of_two && !alike.is_empty()).then_some(Obstacle::SamePerson)) {
            let after = json!({"version": seen, "as": action, "cause": obstacle.cause()});
            change.record(Action::ApprovalRefused, review.subject(), Json::Null, after);
            change.commit().await?;
            return Err(obstacle.into());
        }
        let state = if is_first_of_two { ReviewState::Open } else { ReviewState::Approved };
        note_decision(&mut change, &review, actor, state, action, verdict.comment()?).await?;
        if !is_first_of_two {
            effect::approve(&mut change, &review, approve_as).await?;
        }
        finish(change, id).await
    }

    pub async fn reject(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        let (mut change, review) = self.lock_review(actor, id).await?;
        position(&review, actor).check_rejection(verdict.version)?;
        close_rejected(&mut change, &review, actor, checked_reason("you reject it", verdict.comment()?)?).await?;
        finish(change, id).await
    }

    pub async fn comment(&self, actor: &Actor, id: ReviewId, comment: &str) -> Result<Review> {
        let (mut change, review) = self.lock_review(actor, id).await?;
        let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?;
        if comment.is_empty() {
            return Err(Error::Invalid("Write the comment first.".to_owned()));
        }
        sqlx::query!(
            "INSERT INTO loadgate.review_comments (review_id, user_id, comment) VALUES ($1, $2, $3)",
            id.0,
            actor.id.0,
            comment
        )
        .execute(change.db())
        .await?;
        change.record(Action::ReviewCommented, review.subject(), Json::Null, json!({"comment": comment}));
        finish(change, id).await
    }

    /// As a replacement, and as an addition: by the feed and the closed periods as they are now.
    pub(super) async fn second_approvers(
        &self,
        db: &mut PgConnection,
        review: &Review,
    ) -> Result<(Option<SecondApprover>, Option<SecondApprover>)> {
        if review.state != ReviewState::Open {
            return Ok((None, None));
        }
        let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
        let threshold = feed.feed.review.two_approvers_above;
        let (replacing, adding) = match threshold {
            Some(_) => self
                .compare(db, review)
                .await
                .map(|compared| (compared.diff.movement.clone(), compared.new_gross.clone()))?,
            None => (Totals::default(), Totals::default()),
        };
        let closed = periods::touched(db, &feed, review.loads.iter().chain(&review.against)).await?;
        let adds_to_closed = closed.iter().any(|(load, _)| review.loads.iter().any(|own| own.id == *load));
        Ok((
            SecondApprover::needed(!closed.is_empty(), &replacing, threshold),
            SecondApprover::needed(adds_to_closed, &adding, threshold),
        ))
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
    note_decision(change, review, actor, ReviewState::Rejected, REJECTION, reason).await?;
    effect::reject(change, review).await
}

fn position(review: &Review, actor: &Actor) -> Position {
    Position { state: review.state, version: review.version, actor_is_maker: review.makers.contains(&actor.name) }
}

/// Approved in their old slots, its rows would count beside their own resend.
async fn is_misplaced(db: &mut PgConnection, review: &Review) -> Result<bool> {
    let feed = feeds::by_name(&mut *db, &review.feed, None).await?;
    let moved = intake::moved_loads(db, &mut feeds::Versions::of(&feed)).await?;
    Ok(moved.values().flatten().any(|(id, _)| review.incoming().iter().any(|load| load.id == *id)))
}

async fn note_decision(
    change: &mut Change,
    review: &Review,
    actor: &Actor,
    state: ReviewState,
    action: &str,
    comment: &str,
) -> Result<()> {
    let against: Vec<LoadId> = review.against.iter().map(|load| load.id).collect();
    let decided_at = sqlx::query_scalar!(
        "WITH closed AS (UPDATE loadgate.reviews SET state = $6, against = $7 WHERE id = $1 AND $6 <> 'OPEN')
         INSERT INTO loadgate.review_decisions (review_id, version, user_id, action, comment) VALUES ($1, $2, $3, $4, $5)
         RETURNING decided_at",
        review.id.0,
        review.version,
        actor.id.0,
        action,
        comment,
        state.as_str(),
        &against as _ ).fetch_one(change.db())
    .await?;
    let event = match state {
        ReviewState::Open => Action::ApprovalGiven,
        ReviewState::Approved => Action::ReviewApproved,
        ReviewState::Rejected | ReviewState::Lapsed => Action::ReviewRejected,
    };
    let after = json!({
        "state": state, "version": review.version, "as": action, "comment": comment, "against": against, "decided_at": decided_at,
    });
    change.record(event, review.subject(), json!({"state": review.state}), after);
    Ok(())
}

async fn finish(mut change: Change, id: ReviewId) -> Result<Review> {
    let review = super::one(change.db(), id).await?;
    change.commit().await?;
    Ok(review)
}
