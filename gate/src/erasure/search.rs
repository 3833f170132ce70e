//! What an erasure would take. Its review shows this, and its approval acts on it. No file is searched twice.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use loadgate_core::feed::FileSettings;
use loadgate_core::read::find::{Outcome, find};
use loadgate_core::sensitive::{Found, FoundAttachment, FoundCopy, FoundFile, Needle};
use loadgate_core::{ArrivalId, Digest, ReviewId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::Request;
use super::rows::{self, Hits};
use crate::db::blobs;
use crate::feeds::{self, Versioned};
use crate::{Result, conflict};

/// It is stored. A feed's arrivals are numbered under its lock, so none is passed over.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Searched {
    last_arrivals: BTreeMap<String, i64>,
    last_attachment: i64,
}

/// What `Found` only counts.
#[derive(Default)]
pub(super) struct Places {
    pub hits: Vec<(Versioned, Hits)>,
    /// By their users.
    pub samples: Vec<i64>,
}

impl Request {
    pub(super) async fn search(&mut self, db: &mut PgConnection) -> Result<Places> {
        let known: Vec<i64> = self.found.files.drain(..).map(|file| file.arrival_id.0).collect();
        let Some(needle) = self.needle()?.map(Arc::new) else {
            let same = sqlx::query_file!("sql/erasure/same_bytes.sql", &known).fetch_all(db).await?;
            self.found.files.extend(same.into_iter().map(|file| FoundFile {
                rows: file.rows,
                review_id: file.review_id.map(ReviewId),
                ..FoundFile::of(ArrivalId(file.id), file.feed, file.filename)
            }));
            return Ok(Places::default());
        };
        let mut places = Places::default();
        let mut arrivals = BTreeSet::from_iter(known);
        for name in self.feeds.clone() {
            let feed = feeds::by_name(&mut *db, &name, None).await?;
            let last = self.searched.last_arrivals.get(&name).copied().unwrap_or_default();
            let with_it = self.search_files(db, &feed, last, &needle).await?;
            let hits = rows::search(db, &feed, (&Vec::from_iter(arrivals.iter().copied()), last), &needle).await?;
            arrivals.extend(with_it.into_iter().chain(hits.by_arrival.keys().copied()));
            if !hits.kept_columns.is_empty() {
                let kept = self.found.kept_columns.entry(name).or_default();
                *kept = kept.iter().chain(&hits.kept_columns).unique().cloned().collect();
            }
            places.hits.push((feed, hits));
        }
        for file in
            sqlx::query_file!("sql/erasure/same_bytes.sql", &Vec::from_iter(arrivals)).fetch_all(&mut *db).await?
        {
            let own =
                places.hits.iter().find_map(|(_, hits)| hits.by_arrival.get(&file.id)).cloned().unwrap_or_default();
            self.found.files.push(FoundFile {
                rows: own.rows,
                counted_rows: own.counted_rows,
                columns: Vec::from_iter(own.columns),
                ..FoundFile::of(ArrivalId(file.id), file.feed, file.filename)
            });
        }
        self.search_attachments(db, &needle).await?;
        places.samples = samples_with(db, &needle).await?;
        self.found.samples = places.samples.len();
        self.found.copies = copies_of(db, &self.found).await?;
        Ok(places)
    }

    /// Returns the arrivals after `last` whose bytes or messages have it, other than as a vendor or a batch.
    async fn search_files(
        &mut self,
        db: &mut PgConnection,
        feed: &Versioned,
        last: i64,
        needle: &Arc<Needle>,
    ) -> Result<Vec<i64>> {
        let mut with_it = Vec::new();
        let mut outcomes = HashMap::new();
        for file in sqlx::query_file!("sql/erasure/arrivals.sql", feed.id.0, last).fetch_all(&mut *db).await? {
            self.searched.last_arrivals.insert(feed.feed.name.clone(), file.id);
            let kept = [&file.kept[..], std::slice::from_ref(&file.filename)].concat();
            let is_quoted = file.messages.iter().any(|message| needle.is_in(message, &kept));
            if file.erased_by.is_none() && !outcomes.contains_key(&file.sha256) {
                let bytes = blobs::to_file(db, &file.sha256.clone().into()).await?;
                let outcome = in_file(&feed.feed.file, (&bytes, &file.filename), needle, file.kept).await?;
                self.found.unreadable_files += usize::from(outcome == Outcome::Unreadable);
                outcomes.insert(file.sha256.clone(), outcome);
            }
            with_it.extend((is_quoted || outcomes.get(&file.sha256) == Some(&Outcome::Found)).then_some(file.id));
        }
        Ok(with_it)
    }

    async fn search_attachments(&mut self, db: &mut PgConnection, needle: &Arc<Needle>) -> Result<()> {
        let new = sqlx::query_file!("sql/erasure/attachments.sql", &self.feeds, self.searched.last_attachment);
        for file in new.fetch_all(&mut *db).await? {
            self.searched.last_attachment = file.id;
            let sha256 = Digest::from(file.sha256);
            let bytes = blobs::to_file(db, &sha256).await?;
            match in_file(&FileSettings::default(), (&bytes, &file.filename), needle, Vec::new()).await? {
                Outcome::Found => {
                    self.found.attachments.push(FoundAttachment { id: file.id, filename: file.filename, sha256 })
                }
                Outcome::Unreadable => self.found.unreadable_files += 1,
                Outcome::NotThere => {}
            }
        }
        Ok(())
    }
}

async fn in_file(
    settings: &FileSettings,
    (path, filename): (&Path, &str),
    needle: &Arc<Needle>,
    kept: Vec<String>,
) -> Result<Outcome> {
    let (settings, path, filename, needle) = (settings.clone(), path.to_owned(), filename.to_owned(), needle.clone());
    Ok(tokio::task::spawn_blocking(move || find(&settings, &path, &filename, &|text| needle.is_in(text, &kept)))
        .await??)
}

/// Those of Add a feed, which belong to no feed yet.
async fn samples_with(db: &mut PgConnection, needle: &Arc<Needle>) -> Result<Vec<i64>> {
    let mut users = Vec::new();
    for sample in sqlx::query!("SELECT user_id, filename, bytes FROM loadgate.samples").fetch_all(db).await? {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(&sample.bytes)?;
        let outcome = in_file(&FileSettings::default(), (file.path(), &sample.filename), needle, Vec::new()).await?;
        users.extend((outcome == Outcome::Found).then_some(sample.user_id));
    }
    Ok(users)
}

async fn copies_of(db: &mut PgConnection, found: &Found) -> Result<Vec<FoundCopy>> {
    let feeds = found.files.iter().filter(|file| file.rows > 0).map(|file| file.feed.clone()).unique().collect_vec();
    let copies = sqlx::query_as!(
        FoundCopy,
        r#"SELECT feed, location, bool_or(name <> location
           AND seen_at > now() - interval '1 day') AS "is_kept_current!"
           FROM loadgate.publications WHERE feed = ANY ($1) AND published_at IS NOT NULL GROUP BY 1, 2
             ORDER BY 1, 2"#,
        &feeds
    );
    Ok(copies.fetch_all(db).await?)
}

/// Under any arrival of the same bytes.
pub(super) async fn has_counted(db: &mut PgConnection, arrivals: &[i64]) -> Result<bool> {
    Ok(sqlx::query_file!("sql/erasure/same_bytes.sql", arrivals)
        .fetch_all(db)
        .await?
        .iter()
        .any(|file| file.has_counted))
}

pub(super) async fn refuse_if_counted(db: &mut PgConnection, found: &Found) -> Result<()> {
    if has_counted(db, &found.files.iter().map(|file| file.arrival_id.0).collect_vec()).await? {
        return Err(conflict!(
            "Rows of this file count, or have counted, so it cannot be erased whole. Erase the text that must go: the \
             file's bytes go with it."
        ));
    }
    Ok(())
}
