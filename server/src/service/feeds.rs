//! Feeds and their versions.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use loadgate_core::feed::change;
use loadgate_core::{Act, Actor, ColumnRole, Feed, FeedId, Permission, Subject, limits, quoted};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor};

use super::{Error, Result, Service, checked_text, conflict, expectations, invalid, not_found};
use crate::db::change::Change;
use crate::db::feed_table;
use loadgate_core::feed::tie;

const LOCK_NOT_AVAILABLE: &str = "55P03";
const DEPENDENT_OBJECTS: &str = "2BP01";
const DUPLICATE_TABLE: &str = "42P07";

/// A feed at one of its versions.
#[derive(Clone, Debug)]
pub struct Versioned {
    pub id: FeedId,
    pub version: i32,
    pub feed: Arc<Feed>,
}

/// A feed's other versions, each fetched once.
pub(super) struct Versions<'a> {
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
    /// False if the text was that of the current version.
    pub changed: bool,
}

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FeedFilter {
    pub feed: Option<String>,
}

#[derive(Debug)]
pub struct FeedListing {
    pub name: String,
    pub version: i32,
    pub last_arrival_at: Option<DateTime<Utc>>,
    pub open_reviews: i64,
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
    pub async fn apply_feed(&self, actor: &Actor, expecting: Expecting<'_>, toml: &str) -> Result<Applied> {
        actor.require(Permission::ManageFeeds)?;
        // A browser and Windows send CRLF, which must not make a new version.
        let toml = checked_text("feed file", toml.trim_start_matches('\u{feff}'), limits::get().feed_file_bytes)?;
        let toml = toml.replace("\r\n", "\n") + "\n";
        let feed = Feed::parse(&toml)?;
        let name = feed.name.clone();
        if let Expecting::Named(expected) | Expecting::Version(expected, _) = expecting
            && expected != name
        {
            let message =
                format!("The file describes the feed {name}, not {}. A feed cannot be renamed.", quoted(expected));
            return Err(Error::Invalid(message));
        }

        let mut change = Change::begin(&self.pool, &actor.name).await?;
        let claimed = sqlx::query!(
            "INSERT INTO loadgate.feeds AS feed (name, version) VALUES ($1, 1)
             ON CONFLICT (name) DO UPDATE SET version = feed.version + 1 RETURNING id, version",
            name
        );
        let claimed = claimed.fetch_one(change.db()).await?;
        let (id, version) = (FeedId(claimed.id), claimed.version);
        let earlier = versions(change.db(), &name).await?;
        match (expecting, earlier.last()) {
            (_, Some(current)) if current.toml == toml => {
                return Ok(Applied { name, version: current.version, changed: false });
            }
            (Expecting::NewFeed, Some(_)) => {
                return Err(conflict!("A feed named {name} exists already. Choose another name, or edit that feed."));
            }
            (Expecting::Version(_, seen), Some(current)) if seen != current.version => {
                let by = &current.applied_by;
                return Err(conflict!("{by} changed this feed while you were editing it. Compare, then save again."));
            }
            _ => {}
        }
        let known = named(change.db(), &[]).await?;
        tie::check_ends(&feed, known.iter().map(|known| &*known.feed)).map_err(Error::Invalid)?;
        shape_table(change.db(), id, &earlier, &feed).await.map_err(|error| explain_ddl(error, &name))?;
        sqlx::query!(
            "WITH used AS (DELETE FROM loadgate.samples WHERE user_id = $4 AND $2 = 1)
             INSERT INTO loadgate.feed_versions (feed_id, version, toml, applied_by) VALUES ($1, $2, $3, $4)",
            id.0,
            version,
            toml,
            actor.id.0
        )
        .execute(change.db())
        .await?;
        let expects = expectations::note(change.db(), id, version, &feed).await?;
        let was = earlier.last().map(|current| current.toml.clone());
        change.note(Subject::feed(&name), Act::FeedApplied { version, toml, expects, was });
        change.commit().await?;
        Ok(Applied { name, version, changed: true })
    }

    pub(super) async fn lock_feed_named(&self, actor: &Actor, feed: &str) -> Result<(Change, FeedId)> {
        let feed = by_name(&self.pool, feed, None).await?.id;
        let mut change = Change::begin(&self.pool, &actor.name).await?;
        change.lock_feed(feed).await?;
        Ok((change, feed))
    }

    pub async fn index_new_rows(&self) -> Result<()> {
        Ok(feed_table::index_new_rows(&self.pool).await?)
    }

    pub async fn feed_names(&self, actor: &Actor) -> Result<Vec<String>> {
        actor.require(Permission::ReadLoads)?;
        Ok(sqlx::query_scalar!("SELECT name FROM loadgate.feeds ORDER BY name").fetch_all(&self.pool).await?)
    }

    pub async fn feeds(&self, actor: &Actor) -> Result<Vec<FeedListing>> {
        actor.require(Permission::Read)?;
        let feeds = sqlx::query_as!(
            FeedListing,
            r#"SELECT name, version,
                      loadgate.last_arrival_at(feed.id),
                      (SELECT count(*) FROM loadgate.reviews WHERE feed_id = feed.id AND loadgate.is_open(state))
                          AS "open_reviews!"
               FROM loadgate.feeds feed ORDER BY name"#
        );
        Ok(feeds.fetch_all(&self.pool).await?)
    }

    /// Oldest first.
    pub async fn feed_versions(&self, actor: &Actor, name: &str) -> Result<Vec<FeedVersion>> {
        actor.require(Permission::Read)?;
        by_name(&self.pool, name, None).await?;
        versions(&self.pool, name).await
    }
}

/// At its current version, unless one is given.
pub(super) async fn by_name(db: impl PgExecutor<'_>, name: &str, version: Option<i32>) -> Result<Versioned> {
    let found = sqlx::query!(
        "SELECT feed.id, text.version, text.toml
         FROM loadgate.feeds feed
         JOIN loadgate.feed_versions text ON text.feed_id = feed.id AND text.version = coalesce($2, feed.version)
         WHERE feed.name = $1",
        checked_text("feed name", name, limits::FILENAME_BYTES)?,
        version
    );
    let unknown = || not_found!("There is no feed {}. Add it with `loadgate feed apply FEED.toml`.", quoted(name));
    let found = found.fetch_optional(db).await?.ok_or_else(unknown)?;
    Ok(Versioned { id: FeedId(found.id), version: found.version, feed: Arc::new(stored(&found.toml)?) })
}

/// By name. No name means all.
pub(super) async fn named(db: &mut PgConnection, names: &[String]) -> Result<Vec<Versioned>> {
    let all = sqlx::query!(
        "SELECT id, name, version, toml FROM loadgate.feeds JOIN loadgate.feed_versions USING (version)
         WHERE feed_id = id ORDER BY name"
    );
    let mut all = all.fetch_all(&mut *db).await?;
    if let Some(unknown) = names.iter().find(|name| all.iter().all(|feed| feed.name != **name)) {
        return Err(not_found!("There is no feed {}.", quoted(unknown)));
    }
    all.retain(|feed| names.is_empty() || names.contains(&feed.name));
    all.iter()
        .map(|feed| Ok(Versioned { id: FeedId(feed.id), version: feed.version, feed: Arc::new(stored(&feed.toml)?) }))
        .collect()
}

fn stored(toml: &str) -> Result<Feed> {
    Feed::parse(toml).map_err(Error::internal)
}

pub(super) async fn versions(db: impl PgExecutor<'_>, name: &str) -> Result<Vec<FeedVersion>> {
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

async fn shape_table(db: &mut PgConnection, id: FeedId, earlier: &[FeedVersion], feed: &Feed) -> Result<()> {
    let Some(current) = earlier.last() else {
        if !feed_table::claim_name(db, feed).await? {
            return Err(conflict!(
                "reporting.{} is a view of Loadgate's own, and in use. Call the feed something else.",
                feed.name
            ));
        }
        return Ok(feed_table::create(db, id, feed).await?);
    };
    let first_with_rows = sqlx::query_scalar!(
        "SELECT min(feed_version) FROM loadgate.loads WHERE feed_id = $1 AND NOT loadgate.is_quarantined(status)",
        id.0
    );
    // Until a file has passed, the feed is a draft, and anything in it may be mended.
    let Some(first_with_rows) = first_with_rows.fetch_one(&mut *db).await? else {
        let columns = stored(&current.toml)?.columns;
        let only_grows = columns.iter().all(|old| {
            feed.column(&old.name)
                .is_some_and(|new| new.kind == old.kind && (old.role != Some(ColumnRole::Date) || new.role == old.role))
        });
        let shaped =
            if only_grows { feed_table::grow(db, id, feed).await } else { feed_table::recreate(db, id, feed).await };
        return Ok(shaped?);
    };
    let binding = earlier.iter().filter(|text| text.version >= first_with_rows).map(|text| stored(&text.toml));
    change::check(&binding.collect::<Result<Vec<Feed>>>()?, feed).map_err(|forbidden| {
        invalid!("The feed {} has loads, so {forbidden}. For another contract, add a new feed.", feed.name)
    })?;
    Ok(feed_table::grow(db, id, feed).await?)
}

fn explain_ddl(error: Error, name: &str) -> Error {
    let code = match &error {
        Error::Database(sqlx::Error::Database(cause)) => cause.code().unwrap_or_default().into_owned(),
        _ => return error,
    };
    Error::Conflict(match code.as_str() {
        LOCK_NOT_AVAILABLE => {
            format!("A running query holds reporting.{name}. Apply the feed again when it has finished.")
        }
        DEPENDENT_OBJECTS => format!(
            "Removing a column or changing its type would drop reporting.{name}, and other views depend on it. \
             Keep the column, or drop those views first."
        ),
        DUPLICATE_TABLE => format!("The database already has something named {name}. Call the feed something else."),
        _ => return error,
    })
}
