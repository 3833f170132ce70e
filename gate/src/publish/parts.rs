//! The folder of a feed's parts.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use loadgate_connectors::store::{Listing, Store};
use loadgate_core::{ColumnType, Digest, Feed, LoadId, Totals};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::Target;
use super::files::{self, Part};
use crate::Service;

pub(super) const FOLDER: &str = "rows";

/// Paths are those below the feed's folder.
pub(super) struct Written {
    pub wanted: BTreeSet<String>,
    pub present: Listing,
    pub new_parts: usize,
}

impl Part {
    pub fn path(&self) -> String {
        format!("{FOLDER}/{}.parquet", self.name)
    }

    /// For a feed in which nothing counts, since a reader of `rows/*` fails on an empty folder. No manifest has it.
    fn empty(columns: &[(String, ColumnType)]) -> Self {
        let name = format!("0-{}", &Digest::of(serde_json::json!(columns).to_string()).as_str()[..16]);
        Self { name, load_id: LoadId(0), filename: String::new(), row_count: 0, totals: Json(Totals::default()) }
    }
}

pub(super) async fn list(store: &Store, feed: &str) -> Result<Listing> {
    let all = store.list(&format!("{feed}/{FOLDER}")).await?.into_iter();
    Ok(all
        .filter(|(name, _)| name.ends_with(".parquet"))
        .map(|(name, file)| (format!("{FOLDER}/{name}"), file))
        .collect())
}

impl Service {
    /// Outside the snapshot, whose lock on the rows would keep the feed from gaining a column. Rows change only by
    /// an erasure, which renames their part.
    pub(super) async fn put_parts(
        &self,
        Target { store, parts_written, .. }: &Target,
        (feed, columns): (&Feed, &[(String, ColumnType)]),
        counted: &[Part],
        scale: u8,
    ) -> Result<Written> {
        let empty = [Part::empty(columns)];
        let wanted = if counted.is_empty() { &empty } else { counted };
        let mut present = list(store, &feed.name).await?;
        let lacking = wanted.iter().filter(|part| !present.contains_key(&part.path())).collect_vec();
        for part in &lacking {
            let draft = store.draft(&feed.name)?;
            let own = (part.load_id, &*part.filename, Some(&*part.name));
            let db = &mut *self.pool.acquire().await?;
            let written = files::write_part(db, (feed, columns), own, scale, draft.reopen()?).await;
            let rows = written.with_context(|| format!("could not write load {}", part.load_id))?;
            ensure!(
                rows == part.row_count as u64,
                "load {} has {rows} rows instead of {}. Run `loadgate verify`",
                part.load_id,
                part.row_count
            );
            store.put(format!("{}/{}", feed.name, part.path()), draft).await?;
            parts_written.fetch_add(1, Relaxed);
        }
        if !lacking.is_empty() {
            present = list(store, &feed.name).await?;
        }
        let new_parts = if counted.is_empty() { 0 } else { lacking.len() };
        Ok(Written { wanted: wanted.iter().map(Part::path).collect(), present, new_parts })
    }
}

/// Those that hold a load's rows as they were before, whether or not it still counts.
pub(super) async fn remove_erased(db: &mut PgConnection, store: &Store, feed: &str, written: &Written) -> Result<()> {
    let erased = sqlx::query_scalar!(
        "SELECT load_id FROM loadgate.erased_loads JOIN loadgate.loads load ON load.id = load_id
         WHERE feed_id = (SELECT id FROM loadgate.feeds WHERE name = $1)",
        feed
    );
    let erased: HashSet<String> = erased.fetch_all(db).await?.iter().map(|load| format!("{FOLDER}/{load}")).collect();
    for path in written.present.keys() {
        if !written.wanted.contains(path) && path.split_once('-').is_some_and(|(load, _)| erased.contains(load)) {
            store.remove(&format!("{feed}/{path}")).await?;
        }
    }
    Ok(())
}
