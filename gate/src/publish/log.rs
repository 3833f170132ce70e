//! A feed's Delta log in its store.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Write};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_connectors::store::{Listing, Store};
use loadgate_core::warehouse::delta::{Action, Add, Metadata, RETENTION, Table};
use parquet::basic::LogicalType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::statistics::Statistics;
use serde_json::json;

use super::checkpoint;

pub(super) const FOLDER: &str = "_delta_log";
const COMMIT: &str = "json";
const CHECKPOINT: &str = "checkpoint.parquet";
/// A reader opens at most so many commits.
const CHECKPOINT_EVERY: u64 = 20;

pub(super) struct Log<'a> {
    store: &'a Store,
    feed: &'a str,
    listed: Listing,
    /// That of the next commit.
    version: u64,
    pub table: Table,
}

impl<'a> Log<'a> {
    pub async fn read(store: &'a Store, feed: &'a str) -> Result<Self> {
        let listed = store.list(&format!("{feed}/{FOLDER}")).await?;
        let mut log = Self { store, feed, listed, version: 0, table: Table::default() };
        log.replay().await.with_context(|| format!("{feed}/{FOLDER} cannot be read. If it is damaged, remove it"))?;
        Ok(log)
    }

    async fn replay(&mut self) -> Result<()> {
        if let Some(version) = self.versions(CHECKPOINT).max() {
            let file = self.open(version, CHECKPOINT).await?;
            let actions = tokio::task::spawn_blocking(|| checkpoint::read(file)).await??;
            actions.into_iter().for_each(|action| self.table.apply(action));
            self.version = version + 1;
        }
        let next = self.versions(COMMIT).max().map_or(0, |last| last + 1);
        while self.version < next {
            let commit = BufReader::new(self.open(self.version, COMMIT).await?);
            for action in serde_json::Deserializer::from_reader(commit).into_iter::<Action>() {
                self.table.apply(action?);
            }
            self.version += 1;
        }
        Ok(())
    }

    /// Makes the table `wanted`, of the files that are `present`. Fails if anyone has committed since it was read.
    pub async fn commit(
        &mut self,
        metadata: Metadata,
        wanted: &BTreeSet<String>,
        present: &Listing,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let feed = self.feed;
        ensure!(
            self.table.metadata.as_ref().is_none_or(|own| own.id == metadata.id),
            "{feed}/{FOLDER} is that of another table. Publish elsewhere, or remove it"
        );
        let mut added = Vec::new();
        for path in wanted {
            let size = present.get(path).with_context(|| format!("{feed}/{path} is gone"))?.size;
            // One that was lost and written again may have gained a column.
            if self.table.files.get(path).is_none_or(|named| named.size != size) {
                let part = self.store.get(&format!("{feed}/{path}")).await?.context("a part is gone")?;
                let stats = stats_of(part.file)
                    .with_context(|| format!("{feed}/{path} cannot be read. Remove it, and publish again"))?;
                added.push(Add::new(path.clone(), size, stats, now));
            }
        }
        let actions = self.table.commit(metadata, added, (present.keys(), |path| wanted.contains(path)), now);
        if !actions.is_empty() {
            let mut draft = self.store.draft(feed)?;
            draft.write_all(actions.iter().map(|action| format!("{}\n", json!(action))).join("").as_bytes())?;
            self.store.put_new(self.path(self.version, COMMIT), draft).await?;
            actions.into_iter().for_each(|action| self.table.apply(action));
            self.version += 1;
        }
        Ok(())
    }

    /// Removes what no recent version needs, and writes a checkpoint if one is due.
    pub async fn tidy(mut self, present: &Listing, now: DateTime<Utc>) -> Result<()> {
        let Self { store, feed, .. } = self;
        for path in self.table.expire(now).into_iter().filter(|path| present.contains_key(path)) {
            store.remove(&format!("{feed}/{path}")).await?;
        }
        let latest = self.version - 1;
        if latest >= self.versions(CHECKPOINT).max().unwrap_or(0) + CHECKPOINT_EVERY {
            let (actions, draft) = (self.table.checkpoint(), store.draft(feed)?);
            let (hint, file) = (json!({"version": latest, "size": actions.len()}), draft.reopen()?);
            tokio::task::spawn_blocking(move || checkpoint::write(&actions, file)).await??;
            store.put(self.path(latest, CHECKPOINT), draft).await?;
            let mut draft = store.draft(feed)?;
            draft.write_all(hint.to_string().as_bytes())?;
            store.put(format!("{feed}/{FOLDER}/_last_checkpoint"), draft).await?;
        }
        let is_old = |version: &u64| self.listed[&name(*version, CHECKPOINT)].modified < now - RETENTION;
        let first_needed = self.versions(CHECKPOINT).filter(is_old).max().unwrap_or(0);
        let older = |kind| self.versions(kind).filter(|version| *version < first_needed).map(move |own| (own, kind));
        for (version, kind) in older(COMMIT).chain(older(CHECKPOINT)).sorted().collect_vec() {
            store.remove(&self.path(version, kind)).await?;
        }
        Ok(())
    }

    fn versions(&self, kind: &'static str) -> impl Iterator<Item = u64> {
        self.listed.keys().filter_map(move |name| name.strip_suffix(kind)?.strip_suffix('.')?.parse().ok())
    }

    fn path(&self, version: u64, kind: &str) -> String {
        format!("{}/{FOLDER}/{}", self.feed, name(version, kind))
    }

    async fn open(&self, version: u64, kind: &str) -> Result<File> {
        let held = self.store.get(&self.path(version, kind)).await?;
        Ok(held.with_context(|| format!("version {version} is gone"))?.file)
    }
}

fn name(version: u64, kind: &str) -> String {
    format!("{version:020}.{kind}")
}

/// Its rows, and each date column's range. They come from the part's own footer, so no row can lie outside them.
pub(super) fn stats_of(part: File) -> Result<String> {
    let reader = SerializedFileReader::new(part)?;
    let footer = reader.metadata();
    let [mut least, mut greatest, mut nulls] = std::array::from_fn(|_| BTreeMap::new());
    for (place, column) in footer.file_metadata().schema_descr().columns().iter().enumerate() {
        let of_group = |group: &parquet::file::metadata::RowGroupMetaData| match group.column(place).statistics()? {
            Statistics::Int32(own) => Some(([own.min_opt().copied(), own.max_opt().copied()], own.null_count_opt()?)),
            _ => None,
        };
        let groups: Option<Vec<_>> = footer.row_groups().iter().map(of_group).collect();
        let Some(groups) = groups.filter(|_| column.logical_type_ref() == Some(&LogicalType::Date)) else { continue };
        nulls.insert(column.name(), json!(groups.iter().map(|(_, nulls)| nulls).sum::<u64>()));
        if let Some((first, last)) = groups.iter().flat_map(|(range, _)| range).flatten().minmax().into_option() {
            least.insert(column.name(), json!(NaiveDate::from_epoch_days(*first)));
            greatest.insert(column.name(), json!(NaiveDate::from_epoch_days(*last)));
        }
    }
    let rows = footer.file_metadata().num_rows();
    Ok(json!({"numRecords": rows, "minValues": least, "maxValues": greatest, "nullCount": nulls}).to_string())
}
