//! Putting a feed away, and bringing it back. All that it holds stays, and goes on counting.

use loadgate_core::access::{Actor, Permission};
use loadgate_core::audit::{Act, Subject};
use loadgate_core::{FeedId, ReviewId, limits};
use sqlx::PgExecutor;

use super::{FeedText, Versioned};
use crate::operation::Change;
use crate::{Result, Service, checked_text, conflict, reviews};

#[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
pub struct Archived {
    #[serde(flatten)]
    pub feed: FeedText,
    /// Under `hold_changes`: the review in which it waits.
    pub review_id: Option<ReviewId>,
}

impl Service {
    pub async fn set_archived(&self, actor: &Actor, name: &str, is_archived: bool, comment: &str) -> Result<Archived> {
        let operation = self.operation(actor, Permission::ApplyFeeds)?;
        let review = operation.on_feed(name, async |change, feed| {
            let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?.to_owned();
            if !is_archived {
                return end(change, feed, comment).await.map(|()| None);
            }
            if !feed.feed.review.hold_changes || self::is_archived(change.db(), feed.id).await? {
                return begin(change, feed.id, Subject::feed(name), comment).await.map(|()| None);
            }
            let review = reviews::propose_archiving(change, feed.id, actor, comment).await?;
            change.discard_if_empty();
            Ok(Some(review))
        });
        let review_id = review.await?;
        Ok(Archived { feed: self.feed_text(actor, name).await?, review_id })
    }

    pub async fn feeds_taking_files(&self, actor: &Actor) -> Result<Vec<String>> {
        let scope = actor.require(Permission::Submit)?;
        let names = sqlx::query_scalar!(
            "SELECT name FROM loadgate.feeds WHERE loadgate.is_among(name, $1)
               AND NOT EXISTS (SELECT FROM loadgate.archivings WHERE feed_id = feeds.id AND restored_at IS NULL)
             ORDER BY name",
            scope.names()
        );
        Ok(names.fetch_all(&self.pool).await?)
    }

    pub(crate) async fn refuse_if_archived(&self, Versioned { id, feed, .. }: &Versioned) -> Result<()> {
        if !is_archived(&self.pool, *id).await? {
            return Ok(());
        }
        Err(conflict!(
            "The feed {} is archived, so nothing was recorded. An engineer can bring it back, on its page.",
            feed.name
        ))
    }
}

async fn is_archived(db: impl PgExecutor<'_>, feed: FeedId) -> Result<bool> {
    let archiving =
        sqlx::query!("SELECT id FROM loadgate.archivings WHERE feed_id = $1 AND restored_at IS NULL", feed.0);
    Ok(archiving.fetch_optional(db).await?.is_some())
}

pub(crate) async fn begin(change: &mut Change, feed: FeedId, subject: Subject, comment: String) -> Result<()> {
    let begun = sqlx::query!(
        "INSERT INTO loadgate.archivings (feed_id) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id, archived_at",
        feed.0
    );
    let begun = begun.fetch_optional(change.db()).await?.ok_or_else(|| conflict!("The feed is archived already."))?;
    change.note(subject, Act::FeedArchived { archiving_id: begun.id, archived_at: begun.archived_at, comment });
    Ok(())
}

async fn end(change: &mut Change, Versioned { id, feed, .. }: &Versioned, comment: String) -> Result<()> {
    let ended = sqlx::query!(
        r#"UPDATE loadgate.archivings SET restored_at = loadgate.clock()
           WHERE feed_id = $1 AND restored_at IS NULL RETURNING id, restored_at AS "restored_at!""#,
        id.0
    );
    let ended = ended.fetch_optional(change.db()).await?.ok_or_else(|| conflict!("{} is not archived.", feed.name))?;
    change.note(
        Subject::feed(&feed.name),
        Act::FeedUnarchived { archiving_id: ended.id, restored_at: ended.restored_at, comment },
    );
    Ok(())
}
