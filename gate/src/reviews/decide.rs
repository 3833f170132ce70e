//! Approving, rejecting and commenting.

use itertools::Itertools;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::audit::ReviewDecision;
use loadgate_core::review::policy::{Approval, position};
use loadgate_core::review::proposal::Terms;
use loadgate_core::review::{ApproveAs, REJECTION, policy};
use loadgate_core::{Act, Actor, LoadId, Permission, Reason, Review, ReviewId, ReviewKind, ReviewState, limits};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{effect, overtake, read, version};
use crate::close::periods;
use crate::db::types::numbers;
use crate::operation::Change;
use crate::{Result, Service, checked_reason, checked_text, conflict, erasure, intake, invalid, not_found};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    /// The version that the reviewer saw. An approval needs it.
    pub version: Option<i32>,
    /// A rejection needs it.
    pub comment: Option<String>,
    #[serde(rename = "as")]
    pub approve_as: Option<ApproveAs>,
    /// For an approval: those of its `rivals` that close with it, as overtaken.
    #[serde(default)]
    pub overtakes: Vec<ReviewId>,
}

impl Verdict {
    fn check_way(&self, review: &Review) -> Result<()> {
        let meets_keyless_rows = review.update.as_ref().is_some_and(|update| update.meets_keyless_rows);
        match self.approve_as {
            None | Some(ApproveAs::Update) if meets_keyless_rows => Err(invalid!(
                "The rows that count here have no keys, so none can be updated. Say with `as` whether this file is a \
                 replacement or an addition."
            )),
            Some(ApproveAs::Addition) if review.kind != ReviewKind::Correction => {
                Err(invalid!("Only a file can be approved as an addition. Leave `as` out."))
            }
            Some(ApproveAs::Update) if review.update.is_none() || review.proposal().is_growing() => {
                Err(invalid!("Only a file of increments can be approved as an update. Leave `as` out."))
            }
            _ => Ok(()),
        }
    }
    fn comment(&self) -> Result<&str> {
        checked_text("comment", self.comment.as_deref().unwrap_or_default(), limits::COMMENT_BYTES)
    }
}

impl Service {
    /// The review stays open if this is the first of two approvals.
    pub async fn approve(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        self.approve_on(actor, id, verdict, &Terms::default()).await
    }

    pub async fn approve_on(&self, actor: &Actor, id: ReviewId, verdict: &Verdict, terms: &Terms) -> Result<Review> {
        let visible = self.visible_in(&actor.require(Permission::Decide)?).await?;
        self.compare_ahead(actor, id, verdict.approve_as, terms).await?;
        // A refusal is recorded too, so it must not undo the change.
        let mut refusal = None;
        let review = self
            .on_review(actor, id, async |change, review| {
                if terms.if_any().is_some() && review.kind != ReviewKind::Correction {
                    return Err(invalid!("Only the approval of a file can leave lines out, or withdraw adjustments."));
                }
                if terms.without_lines.len() > limits::LEFT_OUT_LINES {
                    return Err(invalid!(
                        "At most {} lines can be left out. Ask for another file.",
                        limits::LEFT_OUT_LINES
                    ));
                }
                let review =
                    if *terms == review.terms { review } else { read::on_terms(change.db(), id, terms).await? };
                let approve_as = verdict.approve_as.unwrap_or(review.proposal().usual_way());
                let unversioned = || invalid!("An approval must name the `version` of the review that you saw.");
                let seen = verdict.version.ok_or_else(unversioned)?;
                verdict.check_way(&review)?;
                if review.kind == ReviewKind::Correction && !terms.without_lines.is_empty() {
                    checked_reason("you leave those lines out", verdict.comment()?)?;
                }
                if let Some(other) =
                    verdict.overtakes.iter().find(|other| review.rivals.iter().all(|rival| rival.id != **other))
                    && position(&review, actor).check_approval(seen).is_ok()
                {
                    return Err(conflict!(
                        "Review {other} is no open review of the same days, so this one cannot overtake it. Nothing \
                         was changed."
                    ));
                }
                if let Some(period) = &review.period {
                    periods::check_access(change.db(), &visible.feeds, period.id).await?;
                }
                if review.answer.as_ref().is_some_and(|answer| answer.kind == OpenKind::Tie)
                    && !visible.has_ties_of(&review.feed)
                {
                    return Err(conflict!(
                        "This answer is about a feed that you may not see, so someone else must approve it."
                    ));
                }
                let mut review = review;
                erasure::bring_up_to_date(change.db(), &mut review).await?;
                if review.erasure.as_ref().is_some_and(|erasure| !erasure.is_within(&visible.feeds)) {
                    return Err(conflict!(
                        "This erasure reaches a feed that you may not see, so someone else must approve it."
                    ));
                }
                let action = review.action_of(approve_as);
                let facts = self.approval_facts(change.db(), &review, approve_as).await?;
                match policy::approval(&review, actor, seen, approve_as, &facts) {
                    Err(obstacle) => {
                        let refused =
                            Act::ApprovalRefused { version: seen, r#as: action.into(), cause: obstacle.cause().into() };
                        change.note(review.subject(), refused);
                        refusal = Some(obstacle);
                    }
                    Ok(Approval::FirstOfTwo) => {
                        note_decision(change, &review, actor, ReviewState::Open, action, verdict.comment()?).await?
                    }
                    Ok(Approval::Final) => {
                        note_decision(change, &review, actor, ReviewState::Approved, action, verdict.comment()?)
                            .await?;
                        effect::approve(change, actor, &review, review.effect_as(approve_as)).await?;
                        overtake::close_rivals(self, change, actor, &review, &verdict.overtakes).await?;
                        version::note_approved(change, &review).await?;
                    }
                }
                Ok(())
            })
            .await?;
        if let Some(obstacle) = refusal {
            return Err(obstacle.into());
        }
        if review.erasure.is_some() {
            self.comparisons.invalidate_all();
            self.readings.invalidate_all();
        }
        if let Some(waiver) = review.answer.as_ref().filter(|answer| answer.kind == OpenKind::Waiver) {
            self.let_held_files_in(actor, waiver).await?;
        }
        if review.feed_change.is_some() && review.state == ReviewState::Approved {
            self.reread_if_newly_booked(&review.feed).await;
            Box::pin(self.finish_mend(actor, &review)).await?;
        }
        Ok(review)
    }

    pub async fn reject(&self, actor: &Actor, id: ReviewId, verdict: &Verdict) -> Result<Review> {
        self.on_review(actor, id, async |change, review| {
            position(&review, actor).check_rejection(verdict.version)?;
            close_rejected(change, &review, actor, checked_reason("you reject it", verdict.comment()?)?).await?;
            intake::judge_again(change, actor, &review, &[]).await
        })
        .await
    }

    pub async fn comment(&self, actor: &Actor, id: ReviewId, comment: &str) -> Result<Review> {
        self.on_review(actor, id, async |change, review| {
            let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?;
            if comment.is_empty() {
                return Err(invalid!("Write the comment first."));
            }
            erasure::check_comment(change.db(), &review, comment).await?;
            sqlx::query!(
                "INSERT INTO loadgate.review_comments (review_id, user_id, comment) VALUES ($1, $2, $3)",
                id.0,
                actor.id.0,
                comment
            )
            .execute(change.db())
            .await?;
            change.note(review.subject(), Act::ReviewCommented { comment: comment.into() });
            Ok(())
        })
        .await
    }

    /// `work` gets the review as it stands under its feed's lock. Returns it as it stands afterwards.
    async fn on_review(
        &self,
        actor: &Actor,
        id: ReviewId,
        work: impl AsyncFnOnce(&mut Change, Review) -> Result<()>,
    ) -> Result<Review> {
        let operation = self.operation(actor, Permission::Decide)?;
        let about = sqlx::query!(
            r#"SELECT name, period_id, toml IS NOT NULL AS "changes_it!", kind = 'ERASURE' AS "erases!"
               FROM loadgate.reviews review JOIN loadgate.feeds feed ON feed.id = feed_id WHERE review.id = $1"#,
            id.0
        );
        let about = about.fetch_optional(&self.pool).await?.filter(|feed| operation.scope.has(&feed.name));
        let about = about.ok_or_else(|| not_found!("There is no review {id}."))?;
        let feed = self.feed_in(&operation.scope, &about.name).await?;
        let visible = self.visible_in(&operation.scope).await?;
        operation
            .run(async |change| {
                if about.changes_it {
                    change.await_stored_rows(&about.name).await?;
                }
                if let Some(period) = about.period_id {
                    periods::lock_close(change, period).await?;
                }
                if about.erases {
                    // The same bytes may have come to any of them.
                    sqlx::query!("SELECT FROM loadgate.feeds ORDER BY id FOR NO KEY UPDATE")
                        .execute(change.db())
                        .await?;
                }
                operation.lock(change, feed).await?;
                let review = read::one(change.db(), id).await?;
                work(change, review).await?;
                let mut review = read::one(change.db(), id).await?;
                visible.abridge_review(&mut review);
                Ok(review)
            })
            .await
    }
}

/// Since the file is read again, or erased. The feed must be locked.
pub async fn reject_its_file(change: &mut Change, actor: &Actor, id: ReviewId, comment: &str) -> Result<Review> {
    let review = read::one(change.db(), id).await?;
    if review.loads.iter().any(|load| load.reason != Reason::Reopened)
        && !review.loads.iter().map(|load| load.arrival_id).all_equal()
    {
        return Err(conflict!(
            "Review {id} holds rows of this file and of another, which would be lost. Decide it first."
        ));
    }
    close_rejected(change, &review, actor, comment).await?;
    Ok(review)
}

async fn close_rejected(change: &mut Change, review: &Review, actor: &Actor, reason: &str) -> Result<()> {
    note_decision(change, review, actor, ReviewState::Rejected, REJECTION, reason).await?;
    effect::reject(change, review).await
}

async fn note_decision(
    change: &mut Change,
    review: &Review,
    actor: &Actor,
    state: ReviewState,
    action: &str,
    comment: &str,
) -> Result<()> {
    erasure::check_comment(change.db(), review, comment).await?;
    let against: Vec<LoadId> = review.against.iter().map(|load| load.id).collect();
    let terms = review.terms.if_any().filter(|_| action != REJECTION);
    let decided_at = sqlx::query_scalar!(
        "WITH closed AS (UPDATE loadgate.reviews SET state = $6, against = $7
             WHERE id = $1 AND NOT loadgate.is_open($6))
         INSERT INTO loadgate.review_decisions (review_id, version, user_id, action, comment, terms)
         VALUES ($1, $2, $3, $4, $5, $8) RETURNING decided_at",
        review.id.0,
        review.version,
        actor.id.0,
        action,
        comment,
        state.as_str(),
        &numbers(&against),
        terms.as_ref().map(|terms| json!(terms))
    )
    .fetch_one(change.db())
    .await?;
    let act = match state {
        ReviewState::Open => Act::ApprovalGiven,
        ReviewState::Approved => Act::ReviewApproved,
        ReviewState::Rejected | ReviewState::Lapsed => Act::ReviewRejected,
    };
    let version = review.version;
    let r#as = action.into();
    let comment = comment.into();
    change.note(review.subject(), act(ReviewDecision { state, version, r#as, comment, against, decided_at, terms }));
    Ok(())
}
