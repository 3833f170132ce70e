//! Answers to the items of ties, which name payouts and rows.

use itertools::Itertools;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::assure::tie::Refusal;
use loadgate_core::{Actor, Permission, Scope, Totals};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::facts::Target;
use super::find::Listed;
use super::kept::{Basis, keep, take_turn};
use crate::feeds::Versioned;
use crate::open::answers::{self, Draft, checked_ids};
use crate::open::items;
use crate::operation::Change;
use crate::{Error, Result, Service, feeds, invalid};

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
    /// A match is an explanation whose two sides must be equal. It may take in payouts that are not late yet.
    pub async fn explain_ties(
        &self,
        actor: &Actor,
        Explaining { items, comment }: &Explaining,
        is_match: bool,
    ) -> Result<Answer> {
        let operation = self.operation(actor, Permission::Decide)?;
        let ids = checked_ids(items)?;
        let visible = self.visible_in(&operation.scope).await?;
        let _turn = self.tie_turn.acquire().await.map_err(Error::internal)?;
        operation
            .run(async |change| {
                let mut involved = Vec::new();
                for (name, _) in items::whereabouts(change.db(), &ids).await? {
                    let feed = feeds::by_name(change.db(), &name, None).await?;
                    if !visible.has_ties_of(&name) {
                        return Err(Refusal::Stale.into());
                    }
                    feed.feed.admit_approver(actor)?;
                    involved.push(operation.lock(change, feed).await?);
                }
                // The answer is that of the feed which asks the most of it.
                let strictest = involved.iter().min_by_key(|own| own.feed.review.two_approvers_above.ok_or(()));
                let answer = give(change, actor, strictest.ok_or(Refusal::Stale)?, (&ids, is_match), comment).await?;
                change.discard_if_empty();
                Ok(answer)
            })
            .await
    }

    /// The items as they stand under an answer.
    pub async fn explained_ties(&self, answer: &Answer) -> Result<Vec<Listed>> {
        let explained = sqlx::query_scalar!(
            r#"SELECT loadgate.tie_item_json(item) AS "item!: Json<Listed>" FROM loadgate.tie_items item
               WHERE state = 'EXPLAINED' AND explanation_id = $1 ORDER BY position"#,
            answer.number
        );
        Ok(explained.fetch_all(&self.pool).await?.into_iter().map(|listed| listed.0).collect())
    }
}

/// One answer for each currency and each feed that they are tied to. Their own feed must be locked.
pub(crate) async fn explain(
    change: &mut Change,
    actor: &Actor,
    feed: &Versioned,
    items: Vec<OpenItem>,
    comment: &str,
) -> Result<Vec<Answer>> {
    let alike = sqlx::query_scalar!(
        r#"SELECT array_agg(id) AS "ids!" FROM loadgate.tie_items WHERE id = ANY ($1) GROUP BY other_feed, currency"#,
        &items.into_iter().map(|item| item.id).collect_vec()
    );
    let mut answers = Vec::new();
    for ids in alike.fetch_all(change.db()).await? {
        answers.push(give(change, actor, feed, (&ids, false), comment).await?);
    }
    Ok(answers)
}

async fn give(
    change: &mut Change,
    actor: &Actor,
    feed: &Versioned,
    (ids, is_match): (&[String], bool),
    comment: &str,
) -> Result<Answer> {
    take_turn(change.db()).await?;
    let others = sqlx::query_scalar!("SELECT DISTINCT other_feed FROM loadgate.tie_items WHERE id = ANY ($1)", ids);
    let others = others.fetch_all(change.db()).await?;
    if others.len() > 1 {
        return Err(invalid!("These items are tied to different feeds. Take each feed by itself."));
    }
    let feeds = feeds::within(change.db(), &Scope::All).await?;
    let target = Target::all(&feeds).into_iter().find(|target| others == [target.name()]).ok_or(Refusal::Stale)?;
    let basis = Basis::of(change.db(), &target).await?;
    let (book, pairs) = target.work_out(change.db()).await?;
    let members = book.members(&pairs, ids, is_match)?;
    let chosen = pairs.iter().map(|pair| book.item(pair)).filter(|item| ids.contains(&item.id));
    let mut draft = Draft::to(chosen.map(|item| item.as_open_item()).collect())?;
    if is_match {
        // Its two sides are the same money.
        draft.money = Some(Totals::of_one(&members.currency, members.sums()?[0].magnitude()));
    }
    let answer =
        answers::give(change, actor, feed, Draft { members: Some(members), is_match, ..draft }, comment).await?;
    let worked_out = target.pair(change.db(), book).await?;
    keep(change.db(), &target, &basis, worked_out).await?;
    Ok(answer)
}

/// An answer has come into force, or been taken back.
pub(crate) async fn note_behind(db: &mut PgConnection, answer: &Answer) -> Result<()> {
    if answer.kind == OpenKind::Tie {
        sqlx::query!(
            "UPDATE loadgate.tie_bases SET versions = ''
             WHERE other_feed = (SELECT members ->> 'to' FROM loadgate.answers WHERE id = $1)",
            answer.id
        )
        .execute(db)
        .await?;
    }
    Ok(())
}
