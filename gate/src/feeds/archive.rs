//! Putting a feed away, and bringing it back. All that it holds stays, and goes on counting.

use loadgate_core::access::{Actor, Permission};
use loadgate_core::audit::{Act, Subject};
use loadgate_core::limits;

use super::{FeedText, Versioned};
use crate::{Result, Service, checked_text, conflict};

impl Service {
    pub async fn set_archived(&self, actor: &Actor, name: &str, is_archived: bool, comment: &str) -> Result<FeedText> {
        let operation = self.operation(actor, Permission::ApplyFeeds)?;
        operation
            .on_feed(name, async |change, feed| {
                let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?.to_owned();
                let act = if is_archived {
                    let begun = sqlx::query!(
                        "INSERT INTO loadgate.archivings (feed_id) VALUES ($1)
                 ON CONFLICT DO NOTHING RETURNING id, archived_at",
                        feed.id.0
                    );
                    let begun = begun
                        .fetch_optional(change.db())
                        .await?
                        .ok_or_else(|| conflict!("{name} is archived already."))?;
                    Act::FeedArchived { archiving_id: begun.id, archived_at: begun.archived_at, comment }
                } else {
                    let ended = sqlx::query!(
                        r#"UPDATE loadgate.archivings SET restored_at = loadgate.clock()
                   WHERE feed_id = $1 AND restored_at IS NULL RETURNING id, restored_at AS "restored_at!""#,
                        feed.id.0
                    );
                    let ended =
                        ended.fetch_optional(change.db()).await?.ok_or_else(|| conflict!("{name} is not archived."))?;
                    Act::FeedUnarchived { archiving_id: ended.id, restored_at: ended.restored_at, comment }
                };
                change.note(Subject::feed(name), act);
                Ok(())
            })
            .await?;
        self.feed_text(actor, name).await
    }

    pub(crate) async fn refuse_if_archived(&self, Versioned { id, feed, .. }: &Versioned) -> Result<()> {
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
