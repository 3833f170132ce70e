//! A reviewer matches items, explains them, or takes that back.

use loadgate_core::assure::tie::Refusal;
use loadgate_core::{Act, Actor, Permission, Scope, Subject, limits};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json;

use super::facts::Target;
use super::find::Listed;
use super::kept::{Basis, keep, take_turn};
use crate::{Error, Result, Service, checked_reason, conflict, feeds, invalid, not_found};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Explaining {
    /// The items' ids, as the list of ties gives them
    pub items: Vec<String>,
    /// Why
    pub comment: String,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Stale | Refusal::Explained | Refusal::Matched => Self::Conflict(refusal.to_string()),
            _ => Self::Invalid(refusal.to_string()),
        }
    }
}

impl Service {
    /// A match is an explanation whose two sides must be equal. Returns the items as they then stand.
    pub async fn explain_ties(
        &self,
        actor: &Actor,
        Explaining { items, comment }: &Explaining,
        is_match: bool,
    ) -> Result<Vec<Listed>> {
        let operation = self.operation(actor, Permission::Decide)?;
        if !(1..=limits::TIE_ITEMS).contains(&items.len()) || items.iter().any(|id| id.contains('\0')) {
            return Err(invalid!("Choose from 1 to {} items.", limits::TIE_ITEMS));
        }
        let comment = checked_reason(if is_match { "they belong together" } else { "this is right" }, comment)?;
        let visible = self.visible_in(&operation.scope).await?;
        let _turn = self.tie_turn.acquire().await.map_err(Error::internal)?;
        operation
            .run(async |change| {
                take_turn(change.db()).await?;
                let seen = sqlx::query!(
                    "SELECT feed, other_feed FROM loadgate.tie_items WHERE id = ANY ($1) ORDER BY load_id",
                    items
                );
                let seen = seen.fetch_all(change.db()).await?;
                let feeds = feeds::within(change.db(), &Scope::All).await?;
                let first = seen
                    .first()
                    .filter(|_| seen.iter().all(|item| visible.has_ties_of(&item.feed)))
                    .ok_or(Refusal::Stale)?;
                if seen.iter().any(|item| item.other_feed != first.other_feed) {
                    return Err(invalid!("These items are tied to different feeds. Take each feed by itself."));
                }
                let target = Target::all(&feeds)
                    .into_iter()
                    .find(|target| target.name() == first.other_feed)
                    .ok_or(Refusal::Stale)?;
                let basis = Basis::of(change.db(), &target).await?;
                let (book, pairs) = target.work_out(change.db()).await?;
                let members = book.members(&pairs, items, is_match)?;
                let insert = sqlx::query_scalar!(
                    "INSERT INTO loadgate.tie_explanations (is_match, members, feed, user_id, comment)
             VALUES ($1, $2, $3, $4, $5) RETURNING id",
                    is_match,
                    json!(members),
                    first.feed,
                    actor.id.0,
                    comment
                );
                let explanation_id = insert.fetch_one(change.db()).await?;
                let worked_out = target.pair(change.db(), book).await?;
                keep(change.db(), &target, &basis, worked_out).await?;
                let explained = sqlx::query_scalar!(
                    r#"SELECT loadgate.tie_item_json(item) AS "item!: Json<Listed>" FROM loadgate.tie_items item
               WHERE state = 'EXPLAINED' AND explanation_id = $1 ORDER BY position"#,
                    explanation_id
                );
                let explained = explained.fetch_all(change.db()).await?;
                change.note(
                    Subject::feed(&first.feed),
                    Act::TieExplained { explanation_id, is_match, members, comment: comment.into() },
                );
                Ok(explained.into_iter().map(|listed| listed.0).collect())
            })
            .await
    }

    pub async fn revoke_tie_explanation(&self, actor: &Actor, explanation_id: i64, comment: &str) -> Result<()> {
        let operation = self.operation(actor, Permission::Decide)?;
        let comment = checked_reason("you take it back", comment)?;
        let visible = self.visible_in(&operation.scope).await?;
        operation
            .run(async |change| {
                take_turn(change.db()).await?;
                let feed =
                    sqlx::query_scalar!("SELECT feed FROM loadgate.tie_explanations WHERE id = $1", explanation_id);
                let feed = feed
                    .fetch_optional(change.db())
                    .await?
                    .filter(|feed| visible.has_ties_of(feed))
                    .ok_or_else(|| not_found!("There is no explanation {explanation_id}."))?;
                let revoked = sqlx::query!(
                    "WITH behind AS (UPDATE loadgate.tie_bases SET versions = ''
                             WHERE other_feed = (SELECT members ->> 'to' FROM loadgate.tie_explanations WHERE id = $1))
             INSERT INTO loadgate.tie_revocations VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                    explanation_id,
                    actor.id.0,
                    comment
                );
                if revoked.execute(change.db()).await?.rows_affected() == 0 {
                    return Err(conflict!("Explanation {explanation_id} has been taken back already."));
                }
                change
                    .note(Subject::feed(&feed), Act::TieExplanationRevoked { explanation_id, comment: comment.into() });
                Ok(())
            })
            .await?;
        self.refresh_ties().await
    }
}
