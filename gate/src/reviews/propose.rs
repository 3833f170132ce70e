//! Reviews that a person opens: to withdraw a load, to reopen a closed period, or to change a feed.

use itertools::Itertools;
use loadgate_core::audit::Proposed;
use loadgate_core::{Act, Actor, FeedId, LoadId, Permission, Reason, Review, ReviewId, ReviewKind, Status, limits};

use super::read;
use crate::close::periods;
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
                        open(change, feed.id, actor, (ReviewKind::Withdrawal, None), proposed).await
                    }
                    Some(status) => Err(conflict!("Load {id} is {status}. Only a load that counts can be withdrawn.")),
                }
            })
            .await
    }

    pub async fn propose_reopening(&self, actor: &Actor, period: i64, comment: &str) -> Result<Review> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = periods::one(&mut *self.pool.acquire().await?, period).await?.feed;
        scope::owns(&operation.scope, &feed, format_args!("period {period}"))?;
        operation
            .on_feed(&feed, async |change, feed| {
                let comment = checked_reason("the period should reopen", comment)?;
                if periods::one(change.db(), period).await?.reopened_at.is_some() {
                    return Err(conflict!("This period has been reopened already."));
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
    words: String,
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
    Ok(open(change, feed, maker, (ReviewKind::FeedChange, Some(version)), proposed).await?.id)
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
             (feed_id, kind, maker_ids, load_id, period_id, reason, without_lines, toml, feed_version)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id",
        feed.0,
        kind.as_str(),
        &[maker.id.0],
        load,
        period,
        proposed.comment,
        proposed.without_lines.as_deref(),
        proposed.toml,
        feed_version
    );
    let id = ReviewId(insert.fetch_one(change.db()).await?);
    let review = read::one(change.db(), id).await?;
    let makers = review.makers.clone();
    let proposed = Some(proposed);
    change.note(review.subject(), Act::ReviewOpened { kind, state: review.state, version: 1, makers, proposed });

    Ok(review)
}
