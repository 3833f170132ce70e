//! One pass over one feed: the parts that are lacking, then the manifest, then the Delta log.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use loadgate_connectors::store::Store;
use loadgate_core::warehouse::delta::Metadata;
use loadgate_core::{Act, Digest, Subject, warehouse};
use serde::Serialize;
use serde_json::json;

use super::files::{self, Stamp};
use super::log::{self, Log};
use super::parts;
use crate::alerts::outbox;
use crate::alerts::outbox::Topic;
use crate::db::feed_table::view_columns;
use crate::feeds::Versioned;
use crate::{COMMAND_LINE, Service, feeds};

/// The actor in the audit trail for a `[[publish]]`.
const PUBLISHER: &str = "(publisher)";

/// A place that is published to.
#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub location: String,
    /// Unset, that of what is there already.
    scale: Option<u8>,
    pub(super) store: Store,
    /// How many it has been given, by all passes.
    pub parts_written: Arc<AtomicU64>,
}

#[derive(Debug, Serialize)]
pub struct Published {
    pub feed: String,
    pub loads: usize,
    pub rows: i64,
    pub new_parts: usize,
    /// Parts that the manifest named already, and that were gone.
    pub restored_parts: usize,
}

impl Target {
    /// Without a name it is published to once. A relative folder is taken from `base`.
    pub fn open(
        name: Option<String>,
        to: &str,
        scale: Option<u8>,
        s3: &BTreeMap<String, String>,
        base: &Path,
    ) -> Result<Self> {
        let store = Store::open(to, s3, base)?;
        let location = if let Store::Folder(root) = &store { root.display().to_string() } else { to.to_owned() };
        let location = location.trim_end_matches('/').to_owned();
        Ok(Self {
            name: name.unwrap_or_else(|| location.clone()),
            location,
            scale: files::checked_scale(scale)?,
            store,
            parts_written: Arc::default(),
        })
    }
}

impl Service {
    pub async fn publish(&self, target: &Target, feed: &str) -> Result<Published> {
        loop {
            match self.publish_unless_busy(target, feed).await? {
                Some(published) => return Ok(published),
                None => tokio::time::sleep(Duration::from_millis(200)).await,
            }
        }
    }

    /// `None` while another server is at it.
    pub async fn publish_unless_busy(&self, target: &Target, feed: &str) -> Result<Option<Published>> {
        let Versioned { feed, version, .. } = feeds::by_name(&self.pool, feed, None).await?;
        let name = &feed.name;
        let store = &target.store;
        let mut db = self.snapshot().await?;
        // The lock only saves work. What keeps an older manifest out is the stamp, and the store's compare-and-swap.
        let now = sqlx::query_file!("sql/publish/begin.sql", target.location, name).fetch_one(&mut *db).await?;
        if !now.has_turn {
            return Ok(None);
        }
        let parts = files::counted_parts(&mut db, name).await?;
        store.prepare(name, &[parts::FOLDER, log::FOLDER]).await?;
        // Before the manifest, so that whoever has published a newer one since has also taken the log's next version.
        let log = Log::read(store, name).await;
        let seen = store.get(&format!("{name}/manifest.parquet")).await?;
        let foreign =
            || format!("{name}/manifest.parquet is damaged, or not Loadgate's. Remove it, or publish elsewhere");
        let before = seen.as_ref().map(|seen| Stamp::of(&seen.file).with_context(foreign)).transpose()?;
        let scale = target.scale.or(before.as_ref().map(|before| before.scale)).unwrap_or(warehouse::USUAL_SCALE);
        let digest = Digest::of(parts.iter().map(|part| &part.name).join(" ")).to_string();
        let stamp = Stamp { origin: now.origin, generation: now.generation, seq: now.seq, digest, scale };
        if let Some(before) = &before {
            ensure!(
                before.origin == stamp.origin,
                "{name} is published there by another Loadgate. Publish elsewhere, or remove that folder"
            );
            ensure!(
                before.scale == scale,
                "{name} is published there with `scale = {}`, and parts never change. Remove that folder, or publish \
                 elsewhere",
                before.scale
            );
            if (before.generation, before.seq) > (stamp.generation, stamp.seq) {
                if before.generation == stamp.generation && before.seq <= self.last_event().await? {
                    return Ok(None);
                }
                bail!(
                    "{name}/manifest.parquet is newer than this database, so a restored copy publishes there. If this \
                     one is right, stop the other and remove that file"
                );
            }
        }
        let columns = view_columns(&mut *self.pool.acquire().await?, &feed).await?;
        let written = self.put_parts(target, (&feed, &columns), &parts, scale).await?;
        let new_parts = written.new_parts;
        let is_current =
            before.is_some_and(|before| (before.generation, &before.digest) == (stamp.generation, &stamp.digest));
        if !is_current {
            let draft = store.draft(name)?;
            files::write_manifest(&mut db, &feed, &stamp, draft.reopen()?).await?;
            store.put_manifest(name, draft, seen).await?;
        }
        let time = self.now().await?;
        let metadata = Metadata::new(&format!("{}/{name}", stamp.origin), &columns, scale);
        let committed = async {
            let mut log = log?;
            log.commit(metadata, &written.wanted, &written.present, time).await.map(|()| log)
        };
        let committed = committed.await;
        // Even where the log is damaged.
        if now.erasures > 0 {
            parts::remove_erased(&mut db, store, name, &written).await?;
        }
        committed?.tidy(&written.present, time).await?;
        let rows = parts.iter().map(|part| part.row_count).sum();
        let published = Published {
            feed: name.clone(),
            loads: parts.len(),
            rows,
            new_parts,
            restored_parts: if is_current { new_parts } else { 0 },
        };
        self.note_published(target, &stamp, (now.position, now.erasures, version), &published).await?;
        db.rollback().await?;
        Ok(Some(published))
    }

    /// If a server dies between the manifest and this, the next pass finds the manifest current and tells of it.
    async fn note_published(
        &self,
        target: &Target,
        stamp: &Stamp,
        (position, erasures, version): (i64, i64, i32),
        Published { feed, loads, rows, .. }: &Published,
    ) -> Result<()> {
        let Target { name, location, .. } = target;
        let is_once = target.name == target.location;
        let operation = self.operation_as(if is_once { COMMAND_LINE } else { PUBLISHER });
        let is_noted = operation
            .run(async |change| {
                let noted = sqlx::query_file_scalar!(
                    "sql/publish/note.sql",
                    name,
                    feed,
                    location,
                    i16::from(stamp.scale),
                    stamp.generation,
                    position,
                    stamp.digest,
                    erasures,
                    version
                );
                let is_news = noted.fetch_one(change.db()).await?;
                if is_news {
                    let data = json!({
                        "name": name, "location": location, "feed": feed,
                        "loads": loads, "rows": rows, "position": position
                    });
                    outbox::write(change.db(), (Topic::Counts, feed), "manifest.published", data).await?;
                }
                if is_news || is_once {
                    change.note(
                        Subject::feed(feed),
                        Act::ManifestPublished { location: location.clone(), loads: *loads, rows: *rows },
                    );
                }
                change.discard_if_empty();
                Ok(is_news || is_once)
            })
            .await?;
        if !is_noted {
            sqlx::query!(
                "UPDATE loadgate.publications SET position = greatest(position, $3),
                 erasures = greatest(erasures, $4), feed_version = greatest(feed_version, $5), error = NULL
                 WHERE (name, feed) = ($1, $2)",
                name,
                feed,
                position,
                erasures,
                version
            )
            .execute(&self.pool)
            .await?;
        }
        Ok(())
    }
}
