//! Putting a feed away, and bringing it back. All that it holds stays, and goes on counting.

use loadgate_core::access::{Actor, Permission};
use loadgate_core::audit::{Act, Subject};

use super::feeds::{FeedText, Versioned};
use super::{Result, Service, checked_text, conflict};
use crate::limits;

impl Service {
    pub async fn set_archived(&self, actor: &Actor, name: &str, is_archived: bool, comment: &str) -> Result<FeedText> {
        actor.require(Permission::ApplyFeeds)?;
        let (mut change, feed) = self.lock_feed_named(actor, name).await?;
        let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?.to_owned();
        let act = if is_archived {
            let begun = sqlx::query!(
                "INSERT INTO loadgate.archivings (feed_id) VALUES ($1)
                 ON CONFLICT DO NOTHING RETURNING id, archived_at",
                feed.0
            );
            let begun =
                begun.fetch_optional(change.db()).await?.ok_or_else(|| conflict!("{name} is archived already."))?;
            Act::FeedArchived { archiving_id: begun.id, archived_at: begun.archived_at, comment }
        } else {
            let ended = sqlx::query!(
                r#"UPDATE loadgate.archivings SET restored_at = loadgate.clock()
                   WHERE feed_id = $1 AND restored_at IS NULL RETURNING id, restored_at AS "restored_at!""#,
                feed.0
            );
            let ended = ended.fetch_optional(change.db()).await?.ok_or_else(|| conflict!("{name} is not archived."))?;
            Act::FeedUnarchived { archiving_id: ended.id, restored_at: ended.restored_at, comment }
        };
        change.note(Subject::feed(name), act);
        change.commit().await?;
        self.feed_text(actor, name).await
    }

    pub(super) async fn refuse_if_archived(&self, Versioned { id, feed, .. }: &Versioned) -> Result<()> {
        let archiving =
            sqlx::query!("SELECT id FROM loadgate.archivings WHERE feed_id = $1 AND restored_at IS NULL", id.0);
        archiving.fetch_optional(&self.pool).await?.map_or(Ok(()), |_| {
            Err(conflict!(
                "The feed {0} is archived, so nothing was recorded. `loadgate feed archive {0} --undo` brings it back.",
                feed.name
            ))
        })
    }
}
