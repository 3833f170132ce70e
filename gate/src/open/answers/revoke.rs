//! Taking an answer back. It takes one person, since it only opens items again.

use loadgate_core::assure::answer::{Answer, AnswerState};
use loadgate_core::assure::item::OpenKind;
use loadgate_core::audit::{Act, Subject};
use loadgate_core::{Actor, Permission};

use super::{by_number, one};
use crate::open::ties;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_reason, conflict, not_found, reviews};

impl Service {
    pub async fn revoke_answer(&self, actor: &Actor, id: i64, comment: &str) -> Result<Answer> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = self.answer_by_id(actor, id).await?.feed;
        let comment = checked_reason("you take it back", comment)?;
        let revoked = operation.on_feed(&feed, async |change, _| revoke(change, actor, id, comment).await).await?;
        if revoked.kind == OpenKind::Tie {
            self.refresh_ties().await?;
        }
        Ok(revoked)
    }

    /// By its number as an excuse or an explanation, which `noun` names.
    pub async fn revoke_numbered(
        &self,
        actor: &Actor,
        (kind, noun): (OpenKind, &str),
        number: i64,
        comment: &str,
    ) -> Result<Answer> {
        actor.require_role(Permission::Decide)?;
        let unknown = || not_found!("There is no {noun} {number}.");
        match self.revoke_answer(actor, by_number(self, kind, number).await?.ok_or_else(unknown)?, comment).await {
            Err(Error::NotFound(_)) => Err(unknown()),
            other => other,
        }
    }
}

/// Its feed must be locked.
pub(crate) async fn revoke(change: &mut Change, actor: &Actor, id: i64, comment: &str) -> Result<Answer> {
    let answer = one(change.db(), id).await?;
    match answer.state {
        AnswerState::Revoked => return Err(conflict!("Answer {id} has been taken back already.")),
        AnswerState::Rejected => return Err(conflict!("Answer {id} was rejected, and never stood.")),
        _ => {}
    }
    sqlx::query!(
        "UPDATE loadgate.answers SET revoked_at = loadgate.clock(), revoked_by = $2, revocation = $3 WHERE id = $1",
        id,
        actor.id.0,
        comment
    )
    .execute(change.db())
    .await?;
    change.note(
        Subject { vendor: answer.vendor.clone(), ..Subject::feed(&answer.feed) },
        Act::AnswerRevoked { answer_id: id, kind: answer.kind, number: answer.number, comment: comment.into() },
    );
    if let Some(review) = answer.review_id.filter(|_| answer.waits()) {
        reviews::lapse(change, &answer.feed, review).await?;
    }
    ties::note_behind(change.db(), &answer).await?;
    one(change.db(), id).await
}
