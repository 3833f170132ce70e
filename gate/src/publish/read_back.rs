//! Reads a copy back, and compares it with what counts.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use loadgate_core::warehouse::delta::Table;
use loadgate_core::{Amount, ColumnRole, Feed, NO_CURRENCY, Totals};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::files::{Part, counted_parts};
use super::log::{Log, stats_of};
use super::pass::Target;
use crate::{Service, feeds};

/// A file may count while the copy is read. So many times it is then published and read again.
const ATTEMPTS: usize = 5;

impl Service {
    /// What differs, as sentences.
    pub async fn verify_copy(&self, target: &Target, feed: &str) -> Result<Vec<String>> {
        let feed = feeds::by_name(&self.pool, feed, None).await?.feed;
        let Some((parts, table)) = self.agreed_parts(target, &feed.name).await? else {
            return Ok(vec![format!(
                "{0}/manifest.parquet or {0}/_delta_log does not list the loads that count. Remove both, and publish \
                 again.",
                feed.name
            )]);
        };
        let mut findings = Vec::new();
        for part in parts {
            let path = format!("{}/{}", feed.name, part.path());
            let feed = feed.clone();
            let name = part.name.clone();
            let file = target.store.get(&path).await?.map(|held| held.file);
            let found = tokio::task::spawn_blocking(move || {
                let file = file.context("it is gone")?;
                Ok((stats_of(file.try_clone()?)?, add_up(&feed, &name, file)?))
            })
            .await;
            let complaint = match found.map_err(anyhow::Error::from).flatten() {
                Ok((stats, (rows, totals))) if (rows, &totals) == (part.row_count, &part.totals.0) => {
                    let is_misstated = table.files.get(&part.path()).is_some_and(|named| named.stats != stats);
                    findings.extend(is_misstated.then(|| {
                        format!("The Delta log misstates the dates of {path}. Remove that log, and publish again.")
                    }));
                    continue;
                }
                Ok((_, (rows, totals))) => format!(
                    "has {rows} rows and {totals}, but load {} has {} and {}",
                    part.load_id, part.row_count, part.totals.0
                ),
                Err(error) => format!("cannot be read: {error:#}"),
            };
            findings.push(format!("{path} {complaint}. Remove it, and publish again."));
        }
        Ok(findings)
    }

    async fn agreed_parts(&self, target: &Target, feed: &str) -> Result<Option<(Vec<Part>, Table)>> {
        for _ in 0..ATTEMPTS {
            let parts = counted_parts(&mut *self.pool.acquire().await?, feed).await?;
            let manifest =
                target.store.get(&format!("{feed}/manifest.parquet")).await?.context("the manifest is gone")?;
            let mut listed = Vec::new();
            let read = for_each_row(manifest.file, &["_part", "row_count", "totals"], |cells| {
                if let [Field::Str(name), Field::Long(rows), Field::Str(totals)] = cells {
                    listed.push((name.clone(), *rows, serde_json::from_str::<Totals>(totals)?));
                }
                Ok(())
            });
            let table = Log::read(&target.store, feed).await?.table;
            // Where nothing counts, it has the empty part.
            let is_logged = table.files.len() == parts.len().max(1)
                && parts.iter().all(|part| table.files.contains_key(&part.path()));
            if read.is_ok()
                && is_logged
                && listed
                    .into_iter()
                    .eq(parts.iter().map(|part| (part.name.clone(), part.row_count, part.totals.0.clone())))
            {
                return Ok(Some((parts, table)));
            }
            self.publish(target, feed).await?;
        }
        Ok(None)
    }
}

fn add_up(feed: &Feed, part: &str, file: File) -> Result<(i64, Totals)> {
    let roles = [ColumnRole::Amount, ColumnRole::Currency].into_iter().filter_map(|role| feed.column_with(role));
    let names: Vec<&str> = ["_part"].into_iter().chain(roles.map(|column| &*column.name)).collect();
    let mut rows = 0;
    let mut totals = Totals::default();
    for_each_row(file, &names, |cells| {
        let [Field::Str(own), Field::Decimal(amount), rest @ ..] = cells else { bail!("a row lacks its amount") };
        let digits = i128::from_be_bytes(amount.data().try_into()?);
        rows += i64::from(own == part);
        let currency = if let [Field::Str(currency)] = rest { currency } else { NO_CURRENCY };
        Ok(totals.add(currency, Amount::new(digits, amount.scale().unsigned_abs())?)?)
    })?;
    Ok((rows, totals))
}

/// With the cells of those of `names` that the file has, in that order.
fn for_each_row(file: File, names: &[&str], mut visit: impl FnMut(&[Field]) -> Result<()>) -> Result<()> {
    let reader = SerializedFileReader::new(file)?;
    let schema = reader.metadata().file_metadata().schema();
    let by_name: BTreeMap<&str, &Arc<Type>> = schema.get_fields().iter().map(|field| (field.name(), field)).collect();
    let wanted = names.iter().filter_map(|name| by_name.get(name).copied().cloned()).collect();
    for row in reader.get_row_iter(Some(Type::group_type_builder(schema.name()).with_fields(wanted).build()?))? {
        visit(&row?.into_columns().into_iter().map(|(_, cell)| cell).collect::<Vec<_>>())?;
    }
    Ok(())
}
