//! How far each copy has got.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::{Actor, Permission, Scope, limits, on_one_line};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use super::pass::Target;
use super::tables::TABLES;
use super::{log, parts};
use crate::{Result, Service, checked_date, checked_text, scope};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PublicationFilter {
    pub feed: Option<String>,
    /// That of its `[[publish]]`.
    pub name: Option<String>,
    /// Only changes to this day's rows make it behind.
    pub date: Option<NaiveDate>,
}

/// One feed in one place.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Publication {
    pub name: String,
    pub feed: String,
    pub location: String,
    pub published_at: Option<DateTime<Utc>>,
    /// When the first change that it lacks was made. Null while it is current.
    pub behind_since: Option<DateTime<Utc>>,
    /// Why the last attempt failed.
    pub error: Option<String>,
}

impl Service {
    pub async fn publications(&self, actor: &Actor, filter: &PublicationFilter) -> Result<Vec<Publication>> {
        let scope = actor.require(Permission::ReadLoads)?;
        for text in [&filter.feed, &filter.name].into_iter().flatten() {
            checked_text("name", text, limits::FILENAME_BYTES)?;
        }
        filter.date.map(|date| checked_date("date", date)).transpose()?;
        let scope = scope::narrowed(&scope, filter.feed.as_slice())?;
        Ok(find(&self.pool, filter).await?.into_iter().filter(|copy| scope.has(&copy.feed)).collect())
    }

    /// Says that a server keeps this copy of these feeds, or of all. Returns each with whether it is behind.
    pub async fn watch_publication(&self, target: &Target, feeds: Option<&[String]>) -> Result<Vec<(String, bool)>> {
        let watched = sqlx::query_file!("sql/publish/watch.sql", target.name, target.location, feeds);
        Ok(watched.map(|copy| (copy.feed, copy.is_behind)).fetch_all(&self.pool).await?)
    }

    /// Takes a feed out of a copy that has it from before it was restricted, and does not name it.
    pub async fn unpublish_restricted(&self, target: &Target, feeds: Option<&[String]>) -> anyhow::Result<()> {
        let restricted = sqlx::query_scalar!(
            "SELECT feed FROM loadgate.publications copy JOIN loadgate.feeds ON feeds.name = feed
             WHERE (copy.name, location) = ($1, $2) AND is_restricted
               AND NOT loadgate.is_among(feed, loadgate.feeds_of($3))",
            target.name,
            target.location,
            feeds
        );
        for feed in restricted.fetch_all(&self.pool).await? {
            for folder in [log::FOLDER, parts::FOLDER] {
                for name in target.store.list(&format!("{feed}/{folder}")).await?.into_keys() {
                    target.store.remove(&format!("{feed}/{folder}/{name}")).await?;
                }
            }
            for name in TABLES.map(|(name, _)| name).into_iter().chain(["manifest"]) {
                target.store.remove(&format!("{feed}/{name}.parquet")).await?;
            }
            sqlx::query!("DELETE FROM loadgate.publications WHERE (name, feed) = ($1, $2)", target.name, feed)
                .execute(&self.pool)
                .await?;
        }
        Ok(())
    }

    /// What the feeds that a copy is given come to.
    pub async fn feeds_of(&self, given: Option<&[String]>) -> Result<Scope> {
        Ok(sqlx::query_scalar!("SELECT loadgate.feeds_of($1)", given).fetch_one(&self.pool).await?.into())
    }

    pub async fn note_unpublished(&self, target: &Target, feed: &str, error: &str) -> Result<()> {
        let error: String = on_one_line(error).chars().take(limits::INBOX_ERROR_CHARS).collect();
        sqlx::query!(
            "UPDATE loadgate.publications SET error = $3 WHERE (name, feed) = ($1, $2)",
            target.name,
            feed,
            error
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }

    /// For a command on the database.
    pub async fn all_feed_names(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar!("SELECT name FROM loadgate.feeds ORDER BY name").fetch_all(&self.pool).await?)
    }
}

pub async fn find(db: impl PgExecutor<'_>, filter: &PublicationFilter) -> Result<Vec<Publication>> {
    Ok(sqlx::query_file_as!(Publication, "sql/publish/states.sql", filter.feed, filter.name, filter.date)
        .fetch_all(db)
        .await?)
}
