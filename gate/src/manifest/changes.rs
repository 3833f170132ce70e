//! Loads that began or ceased to count, in commit order, for keeping a copy in step.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::{Actor, LoadId, Permission, ReviewId, Status, Totals, limits};
use serde::Serialize;
use sqlx::types::Json;

use crate::db::types::Sql;
use crate::paging::{Page, Paging};
use crate::{Result, Service, feeds};

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct CountChange {
    /// Keep the last one, and pass it as `after` next time.
    pub position: i64,
    pub at: DateTime<Utc>,
    pub load_id: LoadId,
    pub feed: String,
    pub vendor: String,
    pub business_date: NaiveDate,
    /// True if it began to count, false if it ceased.
    pub counts: bool,
}

/// A change to what counts, as people read it.
pub struct LaterChange {
    pub at: DateTime<Utc>,
    pub load_id: LoadId,
    pub filename: String,
    pub feed: String,
    pub vendor: String,
    pub business_date: NaiveDate,
    pub totals: Json<Totals>,
    /// What the load became.
    pub status: Status,
    pub actor: String,
    pub review_id: Option<ReviewId>,
    /// Of all the changes that were asked for.
    pub total_count: i64,
}

impl Service {
    /// The first page of what has changed since `moment`: for that business date, then for the days before it.
    pub async fn changes_since(
        &self,
        actor: &Actor,
        date: NaiveDate,
        moment: DateTime<Utc>,
    ) -> Result<Vec<LaterChange>> {
        let scope = actor.require(Permission::Read)?;
        let changes = sqlx::query_file_as!(
            LaterChange,
            "sql/manifest/changes/since.sql",
            date,
            moment,
            limits::PAGE_ITEMS,
            Status::Accepted.as_str(),
            scope.names()
        );
        Ok(changes.fetch_all(&self.pool).await?)
    }

    pub async fn changes(
        &self,
        actor: &Actor,
        filter: &feeds::FeedFilter,
        paging: Paging,
    ) -> Result<Page<CountChange>> {
        let scope = actor.require(Permission::ReadLoads)?;
        // A misspelt feed must not look like one without changes.
        let feed = match &filter.feed {
            Some(name) => Some(self.feed_in(&scope, name).await?.id.0),
            None => None,
        };
        let changes = sqlx::query_as!(
            CountChange,
            r#"SELECT position, at, load_id, feed.name AS feed, vendor AS "vendor!",
                      business_date AS "business_date!", counts
               FROM loadgate.count_changes
               JOIN loadgate.loads load ON load.id = load_id JOIN loadgate.feeds feed ON feed.id = load.feed_id
               WHERE position > $1 AND ($2::bigint IS NULL OR feed.id = $2) AND loadgate.is_among(feed.name, $4)
               ORDER BY position LIMIT $3"#,
            paging.after.unwrap_or(0),
            feed,
            paging.fetch_limit()?,
            scope.names()
        );
        paging.page(changes.fetch_all(&self.pool).await?, |change| change.position)
    }
}
