//! Changes to a feed that await a second person.

use loadgate_core::feed::revision::FeedChange;
use loadgate_core::{Actor, Permission, ReviewId};

use crate::{Result, Service};

impl Service {
    pub async fn waiting_changes(&self, actor: &Actor, feed: &str) -> Result<Vec<(ReviewId, FeedChange)>> {
        let feed = self.feed_in(&actor.require(Permission::Read)?, feed).await?;
        let ids = sqlx::query_scalar!(
            "SELECT id FROM loadgate.reviews WHERE feed_id = $1 AND kind = 'FEED_CHANGE' AND loadgate.is_open(state)
             ORDER BY id",
            feed.id.0
        );
        let mut changes = Vec::new();
        for id in ids.fetch_all(&self.pool).await?.into_iter().map(ReviewId) {
            changes.extend(self.review(actor, id).await?.feed_change.map(|change| (id, change)));
        }
        Ok(changes)
    }
}
