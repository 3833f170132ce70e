//! Answers to items: by their ids, or by the load or the arrival that they are about.

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::{Actor, LoadId, Permission, Scope, limits};
use serde::{Deserialize, Serialize};

use super::{Draft, give, one};
use crate::open::items::{self, Wanted};
use crate::open::ties;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_text, conflict, feeds, invalid};

/// Either `items`, or for an answer ahead `kind`, `feed`, `from` and `to`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Answering {
    /// Their ids, as the list of open items gives them.
    pub items: Vec<String>,
    /// ABSENT or VOLUME.
    pub kind: Option<OpenKind>,
    pub feed: Option<String>,
    /// By default all.
    pub vendor: Option<String>,
    pub from: Option<NaiveDate>,
    /// Included; by default the first day.
    pub to: Option<NaiveDate>,
    /// Why.
    pub comment: String,
}

/// Items of several feeds or kinds get an answer each. If any of them waits, one that waits stands first.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Answered {
    #[serde(flatten)]
    pub first: Answer,
    pub others: Vec<Answer>,
}

impl Service {
    pub async fn answer(&self, actor: &Actor, said: &Answering) -> Result<Answered> {
        actor.require_role(Permission::Decide)?;
        let all = match (&said.items[..], said.kind, &said.feed, said.from) {
            ([], Some(kind), Some(feed), Some(from)) => {
                let days = (from, Some(said.to.unwrap_or(from)));
                vec![self.answer_ahead(actor, feed, (kind, said.vendor.as_deref()), days, &said.comment).await?]
            }
            ([_, ..], None, None, None) if said.to.is_none() && said.vendor.is_none() => {
                self.answer_items(actor, &said.items, &said.comment).await?
            }
            _ => {
                return Err(invalid!(
                    "Choose the items to answer. To answer ahead, give a kind, a feed and the days instead."
                ));
            }
        };
        let mut all = all.into_iter().unique_by(|answer| answer.id).sorted_by_key(|answer| !answer.waits());
        Ok(Answered { first: all.next().ok_or_else(stale)?, others: all.collect() })
    }

    async fn answer_items(&self, actor: &Actor, ids: &[String], comment: &str) -> Result<Vec<Answer>> {
        let operation = self.operation(actor, Permission::Decide)?;
        let ids = checked_ids(ids)?;
        let visible = self.visible_in(&operation.scope).await?;
        let _turn = self.tie_turn.acquire().await.map_err(Error::internal)?;
        operation
            .run(async |change| {
                let mut found = Vec::new();
                for (name, wanted) in items::whereabouts(change.db(), &ids).await? {
                    if !operation.scope.has(&name) {
                        return Err(stale());
                    }
                    let feed = feeds::by_name(change.db(), &name, None).await?;
                    let feed = operation.lock(change, feed).await?;
                    let mut own = items::find(change.db(), &Scope::one(&name), wanted).await?;
                    own.retain(|item| {
                        ids.contains(&item.id) && (item.kind != OpenKind::Tie || visible.has_ties_of(&name))
                    });
                    found.push((feed, own));
                }
                let lost = ids.iter().filter(|id| found.iter().flat_map(|(_, own)| own).all(|item| item.id != **id));
                let mut answers = answered_ties(change, &visible.feeds, &lost.cloned().collect_vec()).await?;
                for (feed, own) in found {
                    let (open, answered): (Vec<_>, Vec<_>) = own.into_iter().partition(OpenItem::is_open);
                    let kinds = open.into_iter().into_group_map_by(|item| item.kind.answered_as());
                    for (kind, alike) in kinds.into_iter().sorted_by_key(|(kind, _)| *kind) {
                        match kind {
                            Some(OpenKind::Tie) => {
                                answers.extend(ties::explain(change, actor, &feed, alike, comment).await?)
                            }
                            _ => answers.push(give(change, actor, &feed, Draft::to(alike)?, comment).await?),
                        }
                    }
                    for id in answered.iter().filter_map(|item| item.answer_id) {
                        answers.push(one(change.db(), id).await?);
                    }
                }
                change.discard_if_empty();
                Ok(answers)
            })
            .await
    }

    /// To what is open of this kind about a load.
    pub async fn answer_for_load(&self, actor: &Actor, kind: OpenKind, id: LoadId, comment: &str) -> Result<Answer> {
        let operation = self.operation(actor, Permission::Decide)?;
        let load = self.load(actor, id).await?;
        let day = load.business_date.filter(|_| kind != OpenKind::Quarantine);
        operation
            .on_feed(&load.feed, async |change, feed| {
                let wanted = Wanted { from: day, to: day, kinds: Some(&[kind]), ..Wanted::default() };
                let mut own = items::find(change.db(), &Scope::one(&load.feed), wanted).await?;
                own.retain(|item| item.load_ids.contains(&id));
                if own.is_empty() {
                    return Err(nothing_open(kind, id));
                }
                // Nobody has seen a later repeat of a refused file.
                for item in own.iter_mut().filter(|_| kind == OpenKind::Quarantine) {
                    item.load_ids.retain(|repeat| *repeat <= id);
                    item.marks.truncate(item.load_ids.len());
                }
                let answer = give(change, actor, feed, Draft::to(own)?, comment).await?;
                change.discard_if_empty();
                Ok(answer)
            })
            .await
    }
}

pub(crate) fn checked_ids(ids: &[String]) -> Result<Vec<String>> {
    if !(1..=limits::ANSWERED_ITEMS).contains(&ids.len()) {
        return Err(invalid!("Choose from 1 to {} items.", limits::ANSWERED_ITEMS));
    }
    ids.iter()
        .unique()
        .map(|id| checked_text("id of an item", id, limits::SLOT_TEXT_BYTES).map(str::to_owned))
        .collect()
}

/// A tie's item gets another id once it is answered. Any other id that is `lost` is that of an item that has changed.
async fn answered_ties(change: &mut Change, feeds: &Scope, lost: &[String]) -> Result<Vec<Answer>> {
    let mut answers = Vec::new();
    for id in lost {
        let answer = sqlx::query_scalar!("SELECT id FROM loadgate.answer_to($1, NULL) WHERE kind = 'TIE'", id);
        let answer = answer.fetch_optional(change.db()).await?.flatten().ok_or_else(stale)?;
        answers.push(Some(one(change.db(), answer).await?).filter(|answer| feeds.has(&answer.feed)).ok_or_else(stale)?);
    }
    Ok(answers)
}

fn stale() -> Error {
    conflict!(
        "An item has changed or ended since you looked, or is unknown. Nothing was answered. Look at the list again."
    )
}

fn nothing_open(kind: OpenKind, id: LoadId) -> Error {
    match kind {
        OpenKind::Break => {
            conflict!("Load {id} has no open break. A break is explained on the later of its two loads.")
        }
        OpenKind::LeftOut => conflict!("No later file leaves load {id} out, or it has been confirmed already."),
        OpenKind::Volume => conflict!("That is not a load of unusual volume, or it has been acknowledged already."),
        _ => conflict!(
            "That file is not quarantined, has been settled by a later one, or has been acknowledged already."
        ),
    }
}
