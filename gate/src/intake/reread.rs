//! After a feed is mended: the counted files that it would now read differently, and one review for them all.

use crate::db::types::Sql;
use crate::operation::Change;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use chrono::NaiveDate;
use loadgate_core::decide::fingerprint::{RowHasher, fingerprint};
use loadgate_core::feed::Edition;
use loadgate_core::{
    Actor, ArrivalId, Digest, Feed, Permission, Review, ReviewId, Role, Scope, Totals, UserId, limits,
};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::file::{ReadFile, read_file};
use super::reopen::write_again;
use crate::db::blobs;
use crate::feeds::{Versioned, Versions};
use crate::manifest::arrivals;
use crate::{Error, Result, Service, checked_reason, conflict, feeds, invalid, reviews};

#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::ToSchema, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Rereading {
    /// The first business date.
    pub from: Option<NaiveDate>,
    /// The last, included.
    pub to: Option<NaiveDate>,
    #[serde(default)]
    pub comment: String,
}

/// A counted file that today's feed reads otherwise.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = DifferentReading)]
pub struct Difference {
    pub arrival_id: ArrivalId,
    pub filename: String,
    pub from: NaiveDate,
    pub to: NaiveDate,
    pub before: Totals,
    pub after: Option<Totals>,
    /// Why it cannot be read again with the others.
    pub obstacle: Option<String>,
}

impl Service {
    /// Without dates, among the latest files only. Returns also whether any file was not looked at.
    pub async fn different_readings(
        &self,
        actor: &Actor,
        feed: &str,
        range: &Rereading,
    ) -> Result<(Vec<Difference>, bool)> {
        let scope = actor.require(Permission::Read)?;
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let feed = self.feed_in(&scope, feed).await?;
        let mut db = self.pool.acquire().await?;
        let (found, has_more) = differences(&mut db, &feed, range).await?;
        Ok((found.into_iter().map(|(difference, _)| difference).collect(), has_more))
    }

    pub async fn reread(&self, actor: &Actor, feed: &str, range: &Rereading) -> Result<Review> {
        let operation = self.operation(actor, Permission::Decide)?;
        checked_reason("you have them read again", &range.comment)?;
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        operation.on_feed(feed, async |change, feed| reread(change, actor, feed, range).await).await
    }

    /// If its current version has given a live feed its `booked` column, in the name of that version's author. It follows
    /// the change, since reports would wait for it within that. Where it fails, the feed's page offers it.
    pub(crate) async fn reread_if_newly_booked(&self, feed: &str) -> Option<ReviewId> {
        let attempt = async {
            let author = sqlx::query_file!("sql/intake/newly_booked.sql", feed).fetch_optional(&self.pool).await?;
            let Some(author) = author else { return Ok(None) };
            let actor = Actor::new(UserId(author.id), author.name, author.role.0, Scope::All);
            let comment = "The feed has gained a booked column, by which rows are dated.".to_owned();
            let range = Rereading { from: Some(author.first_day), to: None, comment };
            let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
            let operation = self.operation_as(&actor.name);
            operation.on_feed(feed, async |change, feed| Ok(Some(reread(change, &actor, feed, &range).await?.id))).await
        };
        // Its future is large, and would be part of every approval's.
        Box::pin(attempt)
            .await
            .inspect_err(|error| tracing::warn!(feed, %error, "its files were not read again"))
            .ok()
            .flatten()
    }
}

/// The feed must be locked. Files that are being read again already lead to their review.
async fn reread(change: &mut Change, actor: &Actor, feed: &Versioned, range: &Rereading) -> Result<Review> {
    let (found, has_more) = differences(change.db(), feed, range).await?;
    if has_more {
        return Err(invalid!("Give the first and last day, with at most {} files between them.", limits::REREAD_FILES));
    }
    let differing: Vec<i64> = found.iter().map(|(difference, _)| difference.arrival_id.0).collect();
    let files: Vec<_> =
        found.into_iter().rev().filter_map(|(difference, stored)| Some((difference.arrival_id, stored?))).collect();
    if files.is_empty() {
        let open = sqlx::query_scalar!(
            "SELECT max(review_id) FROM loadgate.loads
             WHERE arrival_id = ANY ($1) AND feed_version = $2 AND loadgate.is_pending(status)",
            &differing,
            feed.version
        );
        let open = open.fetch_one(change.db()).await?.ok_or_else(|| {
            conflict!("No file of these days would be read differently, or each must be reopened by itself.")
        })?;
        change.discard();
        return reviews::one(change.db(), ReviewId(open)).await;
    }
    let arrivals: Vec<ArrivalId> = files.iter().map(|(id, _)| *id).collect();
    let review = reviews::open_for(change, feed, &arrivals, Some(actor), None).await?;
    for (id, sha256) in files {
        let before = arrivals::one(change.db(), id).await?;
        let bytes = blobs::to_file(change.db(), &sha256).await?;
        let file = read_file(&feed.feed, &bytes, &before.filename).await?;
        let written =
            write_again(change, actor, (feed, &before), (file, None), range.comment.trim(), Some(review)).await;
        written.map_err(|error| {
            if let Error::Invalid(why) = error { invalid!("{}: {why}", before.filename) } else { error }
        })?;
    }
    reviews::one(change.db(), review).await
}

/// Likewise under a text that is not in force yet, among the latest files.
pub(crate) async fn readings_under(db: &mut PgConnection, toml: &str) -> Result<(Vec<Difference>, bool)> {
    let feed = Arc::new(Feed::parse(toml)?);
    let current = feeds::by_name(&mut *db, &feed.name, None).await?;
    let proposed = Versioned { version: current.version + 1, feed, ..current };
    let (found, has_more) = differences(db, &proposed, &Rereading::default()).await?;
    Ok((found.into_iter().map(|(difference, _)| difference).collect(), has_more))
}

/// Each with its file's hash, unless there is an obstacle.
async fn differences(
    db: &mut PgConnection,
    feed: &Versioned,
    range: &Rereading,
) -> Result<(Vec<(Difference, Option<Digest>)>, bool)> {
    let (most, mut room) = match range.from.or(range.to) {
        None => (limits::PREVIEWED_FILES, limits::PREVIEWED_FILE_BYTES),
        Some(_) => (limits::REREAD_FILES, i64::MAX),
    };
    let files = sqlx::query_file!(
        "sql/intake/read_under_older_versions.sql",
        feed.id.0,
        feed.version,
        range.from,
        range.to,
        most + 1
    );
    let mut versions = Versions::of(feed);
    let mut found = Vec::new();
    let mut filled = HashSet::new();
    for (file, place) in files.fetch_all(&mut *db).await?.into_iter().zip(1..) {
        room -= file.byte_count;
        if place > most || room < 0 {
            return Ok((found, true));
        }
        if let Some(review) = file.erased_by {
            let obstacle = Some(format!("It cannot be read again: its bytes were erased, by review {review}."));
            let (arrival_id, filename, from, to) = (ArrivalId(file.id), file.filename, file.from, file.to);
            let unread = Difference { arrival_id, filename, from, to, before: file.totals.0, after: None, obstacle };
            // Not at every later change to the feed: only where someone asks for its days.
            found.extend(range.from.or(range.to).map(|_| (unread, None)));
            continue;
        }
        let sha256 = Digest::from(file.file_sha256);
        let then = Arc::new(versions.get(db, file.feed_version).await?.as_it_read(Edition(file.edition)));
        let bytes = blobs::to_file(db, &sha256).await?;
        let Ok(old) = read_file(&then, &bytes, &file.filename).await? else { continue };
        let total = |file: &ReadFile| file.reading.total();
        let (after, obstacle) = match read_file(&feed.feed, &bytes, &file.filename).await? {
            Err(refusal) => (None, Some(format!("It would be quarantined. {refusal}"))),
            Ok(new)
                if content(&then, &feed.feed, old.clone()).await?
                    == content(&feed.feed, &then, new.clone()).await? =>
            {
                continue;
            }
            Ok(new) => {
                let is_alone =
                    file.stands_alone && new.reading.slots.iter().all(|slot| filled.insert(slot.key.clone()));
                (
                    Some(total(&new)?),
                    (!is_alone).then(|| "Other files or decisions share its days, so reopen it by itself.".to_owned()),
                )
            }
        };
        let sha256 = obstacle.is_none().then_some(sha256);
        found.push((
            Difference {
                arrival_id: ArrivalId(file.id),
                filename: file.filename,
                from: file.from,
                to: file.to,
                before: total(&old)?,
                after,
                obstacle,
            },
            sha256,
        ));
    }
    Ok((found, false))
}

/// A file's slots with their rows' own dates, and the fingerprint of its rows on the columns that the `other` version has too.
async fn content(
    feed: &Arc<Feed>,
    other: &Feed,
    file: Arc<ReadFile>,
) -> Result<(BTreeSet<(String, NaiveDate)>, Digest)> {
    let mut shared: Vec<usize> =
        (0..feed.columns.len()).filter(|&place| other.column(&feed.columns[place].name).is_some()).collect();
    shared.sort_by_key(|&place| &feed.columns[place].name);
    let (feed, columns) = (feed.clone(), shared.iter().map(|&place| feed.columns[place].clone()).collect::<Vec<_>>());
    let content = tokio::task::spawn_blocking(move || {
        let mut hasher = RowHasher::over(&columns, |_| true);
        let mut hashes = Vec::new();
        file.reading.for_each_row(&feed, &file.parts, |_, row| {
            hashes.push(hasher.hash(&shared.iter().map(|&place| row.values[place].clone()).collect::<Vec<_>>()));
            Ok(true)
        })?;
        std::io::Result::Ok((
            file.reading
                .slots
                .iter()
                .flat_map(|slot| slot.row_dates.iter().map(|date| (slot.key.clone(), *date)))
                .collect(),
            fingerprint(&mut hashes),
        ))
    });
    Ok(content.await??)
}
