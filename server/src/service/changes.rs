//! Loads that began or ceased to count, in commit order, for keeping a copy in step.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::paging::{Page, Paging};
use super::{Result, Service, feeds};
use crate::domain::access::{Actor, Permission};
use crate::domain::ids::LoadId;

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct CountChange {
    /// Keep the last one, and pass it as `after` next time.
    pub position: i64,
    pub at: DateTime<Utc>,
    pub load_id: LoadId,
    pub feed: String,
    pub vendor: String,
    pub business_date: chrono::NaiveDate,
    /// True if it began to count, false if it ceased.
    pub counts: bool,
}

impl Service {
    pub async fn changes(
        &self,
        actor: &Actor,
        filter: &feeds::FeedFilter,
        paging: Paging,
    ) -> Result<Page<CountChange>> {
        actor.require(Permission::ReadLoads)?;
        // A misspelt feed must not look like one without changes.
        let feed = match &filter.feed {
            Some(name) => Some(feeds::by_name(&self.pool, name, None).await?.id.0),
            None => None,
        };
        let changes = sqlx::query_as!(
            CountChange,
            r#"SELECT position, at, load_id, feed.name AS feed, vendor AS "vendor!", business_date AS "business_date!", counts
               FROM loadgate.count_changes
               JOIN loadgate.loads load ON load.id = load_id JOIN loadgate.feeds feed ON feed.id = load.feed_id
               WHERE position > $1 AND ($2::bigint IS NULL OR feed.id = $2) ORDER BY position LIMIT $3"#,
            paging.after.unwrap_or(0),
            feed,
            paging.fetch_limit()?
        );
        paging.page(changes.fetch_all(&self.pool).await?, |change| change.position)
    }
}
