//! Reviews that a person opens: to withdraw a load, reopen a close, give an answer, or change or archive a feed.

use itertools::Itertools;
use loadgate_core::audit::{Proposed, Subject};
use loadgate_core::{
    Act, Actor, FeedId, LoadId, Permission, Reason, Review, ReviewId, ReviewKind, ReviewState, Status, limits,
};
use serde_json::json;

use super::read;
use crate::close::periods;
use crate::feeds::Versioned;
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::operation::Change;
use crate::{Result, Service, checked_reason, conflict, invalid, scope};

impl Service {
    /// Without `lines`, all of its rows.
    pub async fn propose_withdrawal(&self, actor: &Actor, id: LoadId, lines: &[i32], comment: &str) -> Result<Review> {
        if lines.len() > limits::LEFT_OUT_LINES {
            return Err(invalid!("At most {} lines can be left out. Ask for another file.", limits::LEFT_OUT_LINES));
        }
        let lines = Some(lines.iter().copied().sorted().dedup().collect_vec()).filter(|lines| !lines.is_empty());
        let operation = self.operation(actor, Permission::Decide)?;
        operation
            .on_feed(&self.load(actor, id).await?.feed, async |change, feed| {
                let comment = checked_reason("it should cease to count", comment)?;
                let load = loads::find(change.db(), Which::Ids(&[id])).await?.pop();
                if lines.is_some() && load.as_ref().is_some_and(|load| load.reason == Reason::Adjustment) {
                    return Err(invalid!("An adjustment is withdrawn whole. Then type the right one."));
                }
                match load.map(|load| load.status) {
                    Some(Status::Accepted) | None => {
                        let proposed = Proposed {
                            comment: comment.into(),
                            load_id: Some(id),
                            without_lines: lines,
                            ..Proposed::default()
                        };
                        let review = open(change, feed.id, actor, (ReviewKind::Withdrawal, None), proposed).await?;
                        let stake = json!(review.effect().money()?.net);
                        sqlx::query!("UPDATE loadgate.reviews SET stake = $2 WHERE id = $1", review.id.0, stake)
                            .execute(change.db())
                            .await?;
                        Ok(review)
                    }
                    Some(status) => Err(conflict!("Load {id} is {status}. Only a load that counts can be withdrawn.")),
                }
            })
            .await
    }

    /// Of the whole close that the period belongs to.
    pub async fn propose_reopening(&self, actor: &Actor, period: i64, comment: &str) -> Result<Review> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = periods::one(&mut *self.pool.acquire().await?, period).await?.feed;
        scope::owns(&operation.scope, &feed, format_args!("period {period}"))?;
        operation
            .on_feed(&feed, async |change, feed| {
                let comment = checked_reason("the period should reopen", comment)?;
                let named = periods::one(change.db(), period).await?;
                match (named.reopened_at, named.reopening_id) {
                    (Some(_), _) => return Err(conflict!("This period has been reopened already.")),
                    (_, Some(open)) => return Err(conflict!("Review {open} proposes this already.")),
                    _ => periods::check_access(change.db(), &operation.scope, period).await?,
                }
                let proposed = Proposed { comment: comment.into(), period_id: Some(period), ..Proposed::default() };
                open(change, feed.id, actor, (ReviewKind::PeriodReopening, None), proposed).await
            })
            .await
    }
}

/// Proposing the same again leads to the same review, so that a job may run twice.
pub(crate) async fn propose_feed_change(
    change: &mut Change,
    feed: FeedId,
    maker: &Actor,
    version: i32,
    toml: &str,
    (words, ends): (String, Option<String>),
) -> Result<ReviewId> {
    let same = sqlx::query_scalar!(
        "SELECT id FROM loadgate.reviews WHERE feed_id = $1 AND toml = $2 AND loadgate.is_open(state)",
        feed.0,
        toml
    );
    if let Some(same) = same.fetch_optional(change.db()).await? {
        return Ok(ReviewId(same));
    }
    let proposed = Proposed { comment: words, toml: Some(toml.to_owned()), ..Proposed::default() };
    let id = open(change, feed, maker, (ReviewKind::FeedChange, Some(version)), proposed).await?.id;
    sqlx::query!("UPDATE loadgate.reviews SET ends = $2 WHERE id = $1", id.0, ends).execute(change.db()).await?;
    Ok(id)
}

pub(crate) async fn propose_answer(
    change: &mut Change,
    feed: FeedId,
    maker: &Actor,
    answer: i64,
    why: String,
) -> Result<ReviewId> {
    let proposed = Proposed { comment: why, answer_id: Some(answer), ..Proposed::default() };
    Ok(open(change, feed, maker, (ReviewKind::Answer, None), proposed).await?.id)
}

/// Proposing it again leads to the same review.
pub(crate) async fn propose_archiving(
    change: &mut Change,
    feed: FeedId,
    maker: &Actor,
    comment: String,
) -> Result<ReviewId> {
    let same = sqlx::query_scalar!(
        "SELECT id FROM loadgate.reviews WHERE feed_id = $1 AND kind = 'ARCHIVING' AND loadgate.is_open(state)",
        feed.0
    );
    match same.fetch_optional(change.db()).await? {
        Some(same) => Ok(ReviewId(same)),
        None => {
            Ok(open(change, feed, maker, (ReviewKind::Archiving, None), Proposed { comment, ..Proposed::default() })
                .await?
                .id)
        }
    }
}

/// Its caller stores what is to be erased.
pub(crate) async fn propose_erasure(
    change: &mut Change,
    feed: &Versioned,
    maker: &Actor,
    comment: &str,
) -> Result<ReviewId> {
    let proposed = Proposed { comment: comment.into(), ..Proposed::default() };
    Ok(open(change, feed.id, maker, (ReviewKind::Erasure, None), proposed).await?.id)
}

/// What it proposes has been taken back.
pub(crate) async fn lapse(change: &mut Change, feed: &str, id: ReviewId) -> Result<()> {
    let state = ReviewState::Lapsed;
    sqlx::query!("UPDATE loadgate.reviews SET state = $2, against = '{}' WHERE id = $1", id.0, state.as_str())
        .execute(change.db())
        .await?;
    change
        .note(Subject { review_id: Some(id), ..Subject::feed(feed) }, Act::ReviewLapsed { state, overtaken_by: None });
    Ok(())
}

async fn open(
    change: &mut Change,
    feed: FeedId,
    maker: &Actor,
    (kind, feed_version): (ReviewKind, Option<i32>),
    proposed: Proposed,
) -> Result<Review> {
    let load = proposed.load_id.map(i64::from);
    let period = proposed.period_id;
    let open = sqlx::query_scalar!(
        "SELECT id FROM loadgate.reviews WHERE loadgate.is_open(state) AND (load_id = $1 OR period_id = $2)",
        load,
        period
    );
    if let Some(open) = open.fetch_optional(change.db()).await? {
        return Err(conflict!("Review {open} proposes this already."));
    }
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.reviews
             (feed_id, kind, maker_ids, load_id, period_id, reason, without_lines, toml, feed_version, answer_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING id",
        feed.0,
        kind.as_str(),
        &[maker.id.0],
        load,
        period,
        proposed.comment,
        proposed.without_lines.as_deref(),
        proposed.toml,
        feed_version,
        proposed.answer_id
    );
    let id = ReviewId(insert.fetch_one(change.db()).await?);
    let review = read::one(change.db(), id).await?;
    let makers = review.makers.clone();
    let proposed = Some(proposed);
    change.note(review.subject(), Act::ReviewOpened { kind, state: review.state, version: 1, makers, proposed });

    Ok(review)
}
