//! Feeds and their versions.

pub(crate) mod archive;
pub(crate) mod changes;
mod expectations;
pub mod mend;
pub mod names;
pub mod samples;
pub(crate) mod weakenings;

use std::collections::HashMap;
use std::sync::Arc;

pub use archive::Archived;
use chrono::{DateTime, Utc};
use loadgate_core::{Actor, Feed, FeedId, Permission, ReviewId, Scope, limits, quoted};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor};

use crate::db::feed_table;
use crate::{Error, Result, Service, checked_text, not_found};

/// A feed at one of its versions.
#[derive(Clone, Debug)]
pub struct Versioned {
    pub id: FeedId,
    pub version: i32,
    pub feed: Arc<Feed>,
}

/// A feed's other versions, each fetched once.
pub(crate) struct Versions<'a> {
    pub current: &'a Versioned,
    known: HashMap<i32, Arc<Feed>>,
}

impl<'a> Versions<'a> {
    pub fn of(current: &'a Versioned) -> Self {
        Self { current, known: HashMap::from([(current.version, current.feed.clone())]) }
    }

    pub async fn get(&mut self, db: &mut PgConnection, version: i32) -> Result<Arc<Feed>> {
        if !self.known.contains_key(&version) {
            self.known.insert(version, by_name(db, &self.current.feed.name, Some(version)).await?.feed);
        }
        Ok(self.known[&version].clone())
    }

    pub async fn several(&mut self, db: &mut PgConnection, versions: &[i32]) -> Result<Vec<Arc<Feed>>> {
        let mut feeds = Vec::new();
        for &version in versions {
            feeds.push(self.get(db, version).await?);
        }
        Ok(feeds)
    }
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Applied {
    pub name: String,
    pub version: i32,
    /// False if the text was that of the current version, or awaits review. In a dry run, whether it differs.
    pub changed: bool,
    /// Under `hold_changes` a new version awaits review, or in a dry run would.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_held: bool,
    /// The review that decides it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<ReviewId>,
    /// The review in which its files are read again, since it has gained a `booked` column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rereading_id: Option<ReviewId>,
    /// It is restricted, and whoever applied it is not given it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
    /// In words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FeedFilter {
    pub feed: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FeedListing {
    pub name: String,
    pub version: i32,
    pub last_arrival_at: Option<DateTime<Utc>>,
    pub open_reviews: i64,
    pub archived_at: Option<DateTime<Utc>>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FeedText {
    #[serde(flatten)]
    pub listing: FeedListing,
    pub toml: String,
}

#[derive(Debug)]
pub struct FeedVersion {
    pub version: i32,
    pub toml: String,
    pub applied_by: String,
    pub applied_at: DateTime<Utc>,
}

/// What the caller takes the feed to be, so that an edit cannot overwrite one that it has not seen.
#[derive(Clone, Copy, Debug)]
pub enum Expecting<'a> {
    NewFeed,
    Named(&'a str),
    Version(&'a str, i32),
}

impl Service {
    pub async fn index_new_rows(&self) -> Result<()> {
        Ok(feed_table::index_new_rows(&self.pool).await?)
    }

    pub async fn feed_names(&self, actor: &Actor) -> Result<Vec<String>> {
        let scope = actor.require(Permission::ReadLoads)?;
        Ok(self.all_feed_names().await?.into_iter().filter(|name| scope.has(name)).collect())
    }

    pub async fn feeds(&self, actor: &Actor) -> Result<Vec<FeedListing>> {
        let scope = actor.require(Permission::ReadFeeds)?;
        let feeds = sqlx::query_as!(
            FeedListing,
            r#"SELECT name, version,
                      loadgate.last_arrival_at(feed.id),
                      (SELECT count(*) FROM loadgate.reviews WHERE feed_id = feed.id AND loadgate.is_open(state))
                          AS "open_reviews!",
                      (SELECT archived_at FROM loadgate.archivings WHERE feed_id = feed.id AND restored_at IS NULL)
               FROM loadgate.feeds feed WHERE loadgate.is_among(name, $1) ORDER BY name"#,
            scope.names()
        );
        Ok(feeds.fetch_all(&self.pool).await?)
    }

    pub async fn feed_text(&self, actor: &Actor, name: &str) -> Result<FeedText> {
        let listing = self.feeds(actor).await?.into_iter().find(|feed| feed.name == name);
        let listing = listing.ok_or_else(|| not_found!("There is no feed {}.", quoted(name)))?;
        let toml = versions(&self.pool, name).await?.swap_remove(listing.version as usize - 1).toml;
        Ok(FeedText { listing, toml })
    }

    /// Oldest first.
    pub async fn feed_versions(&self, actor: &Actor, name: &str) -> Result<Vec<FeedVersion>> {
        let scope = actor.require(Permission::Read)?;
        self.feed_in(&scope, name).await?;
        versions(&self.pool, name).await
    }
}

/// At its current version, unless one is given.
pub(crate) async fn by_name(db: impl PgExecutor<'_>, name: &str, version: Option<i32>) -> Result<Versioned> {
    let found = sqlx::query!(
        "SELECT feed.id, text.version, text.toml
         FROM loadgate.feeds feed
         JOIN loadgate.feed_versions text ON text.feed_id = feed.id AND text.version = coalesce($2, feed.version)
         WHERE feed.name = $1",
        checked_text("feed name", name, limits::FILENAME_BYTES)?,
        version
    );
    let unknown = || not_found!("There is no feed {}. Check its name, or add it first.", quoted(name));
    let found = found.fetch_optional(db).await?.ok_or_else(unknown)?;
    Ok(Versioned { id: FeedId(found.id), version: found.version, feed: Arc::new(stored(&found.toml)?) })
}

/// By name. A scope that names an unknown feed is refused.
pub(crate) async fn within(db: &mut PgConnection, scope: &Scope) -> Result<Vec<Versioned>> {
    let all = sqlx::query!(
        "SELECT id, name, version, toml FROM loadgate.feeds JOIN loadgate.feed_versions USING (version)
         WHERE feed_id = id ORDER BY name"
    );
    let mut all = all.fetch_all(&mut *db).await?;
    if let Some(unknown) = scope.names().into_iter().flatten().find(|name| all.iter().all(|feed| feed.name != **name)) {
        return Err(not_found!("There is no feed {}.", quoted(unknown)));
    }
    all.retain(|feed| scope.has(&feed.name));
    all.iter()
        .map(|feed| Ok(Versioned { id: FeedId(feed.id), version: feed.version, feed: Arc::new(stored(&feed.toml)?) }))
        .collect()
}

pub(crate) fn stored(toml: &str) -> Result<Feed> {
    Feed::parse(toml).map_err(Error::internal)
}

pub(crate) async fn versions(db: impl PgExecutor<'_>, name: &str) -> Result<Vec<FeedVersion>> {
    let versions = sqlx::query_as!(
        FeedVersion,
        "SELECT text.version, text.toml, author.name AS applied_by, text.applied_at
         FROM loadgate.feed_versions text
         JOIN loadgate.feeds feed ON feed.id = text.feed_id
         JOIN loadgate.users author ON author.id = text.applied_by
         WHERE feed.name = $1 ORDER BY text.version",
        name
    );
    Ok(versions.fetch_all(db).await?)
}
