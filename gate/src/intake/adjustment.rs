//! Rows that a person types in. They arrive as a small file of their own, so all that holds for files holds for them.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use loadgate_connectors::upload::Upload;
use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::decide::quarantine::{Screening, Sent};
use loadgate_core::decide::slot::adjustment_key;
use loadgate_core::{Actor, Origin, Permission, Review, limits, listed, quoted};
use serde::{Deserialize, Serialize};

use super::current::CurrentArrival;
use super::facts::adjustments;
use super::file::read_file;
use super::receive::submission::{Admission, Submission};
use super::receive::take_in;
use super::record;
use crate::db::blobs;
use crate::manifest::copy::copy_rows;
use crate::manifest::write::{self, Entry};
use crate::table::spreadsheet::csv_lines;
use crate::{Result, Service, checked_reason, conflict, invalid, reviews};

/// Reports show it as the rows' `load_file_name`.
const FILENAME: &str = "(adjustment)";

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Adjustment {
    /// By column. Amounts are texts such as "-12.50", with their final sign.
    pub rows: Vec<BTreeMap<String, serde_json::Value>>,
    #[serde(default)]
    pub comment: String,
}

impl Adjustment {
    fn as_csv(&self, columns: &[String]) -> Result<Bytes> {
        if !(1..=limits::ADJUSTMENT_ROWS).contains(&self.rows.len()) {
            return Err(invalid!("An adjustment has from 1 to {} rows.", limits::ADJUSTMENT_ROWS));
        }
        if let Some(unknown) = self.rows.iter().flat_map(BTreeMap::keys).find(|name| !columns.contains(name)) {
            return Err(invalid!("The feed has no column {}. It has {}.", quoted(unknown), listed(columns)));
        }
        let text = |value: Option<&serde_json::Value>| match value {
            None | Some(serde_json::Value::Null) => Ok(String::new()),
            Some(serde_json::Value::String(text)) => Ok(text.clone()),
            Some(serde_json::Value::Number(whole)) if !whole.is_f64() => Ok(whole.to_string()),
            Some(other) => Err(invalid!("Give {other} as a text, in quotes, so that it cannot be rounded.")),
        };
        let rows = self.rows.iter().map(|row| columns.iter().map(|name| text(row.get(name))).collect());
        csv_lines([Ok(columns.to_vec())].into_iter().chain(rows).collect::<Result<Vec<_>>>()?)
    }
}

impl Service {
    pub async fn adjust(&self, actor: &Actor, origin: Origin, feed: &str, adjustment: &Adjustment) -> Result<Review> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = self.feed_in(&operation.scope, feed).await?;
        self.refuse_if_archived(&feed).await?;
        let why = checked_reason("the adjustment is needed", &adjustment.comment)?;
        let csv = adjustment.as_csv(&feed.feed.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>())?;
        let upload = Upload::receive(futures_util::stream::iter([std::io::Result::Ok(csv)])).await?;
        let typed = Arc::new(feed.feed.for_adjustments());
        let file = read_file(&typed, upload.path(), FILENAME).await?.map_err(|refusal| {
            let first = refusal.problems.first().map(|problem| {
                format!("Row {}, {}: {}", problem.line.unwrap_or(2) - 1, listed(&problem.column), problem.message)
            });
            invalid!("Nothing was recorded. {}", first.unwrap_or_default())
        })?;
        operation
            .run(async |change| {
                blobs::store(change.db(), &upload.sha256, upload.byte_count, upload.path()).await?;
                if operation.lock(change, feed.clone()).await?.version != feed.version {
                    return Err(conflict!(
                        "The feed has just changed, so nothing was recorded. Send the adjustment again."
                    ));
                }
                let submission = Submission { filename: Some(FILENAME.to_owned()), ..Submission::default() };
                let admission = Admission {
                    actor: actor.clone(),
                    origin,
                    feed: feed.clone(),
                    submission,
                    _place_in_line: self.places_in_line(&feed)?,
                };
                let id = take_in::insert_arrival(change, &admission, &upload).await?;
                let sent = Sent { execution_date: None, vendor: None, reopening: None };
                let arrival = CurrentArrival { id, feed: &feed, actor, sent, caveat: None, review: None };
                let whole = Screening::new(&typed, sent, Ok(&file.reading));
                let reading = record::reading(change, &arrival, &Default::default(), &whole, None, None).await?;
                let review = reviews::open_for(change, &feed, &[id], None, Some(why)).await?;
                let keys: Vec<String> = whole.slots.iter().map(|slot| adjustment_key(id, &slot.key)).collect();
                let slots = write::claim_slots(change.db(), &feed, &keys).await?;
                let ids = write::new_ids(change, slots.len()).await?;
                let read_under = typed.clone();
                let rows = file.clone();
                let mut copied = copy_rows(change.db(), &typed, move |writer| {
                    rows.reading.for_each_row(&read_under, &rows.parts, |place, row| {
                        writer.write(ids[place], row).map(|()| true)
                    })?;
                    Ok(ids)
                })
                .await?;
                let mut entries = Vec::new();
                for ((&id, slot), rows) in copied.produced.iter().zip(slots).zip(&whole.slots) {
                    let flags = Vec::from_iter(adjustments::note(change.db(), &feed, id, rows).await?);
                    let load = NewLoad::adjustment(id, feed.version, (slot, rows), review, why, flags);
                    entries.push(Entry { load, digests: copied.digests.remove(&id).unwrap_or_default() });
                }
                write::enter(change, reading, entries).await?;
                reviews::one(change.db(), review).await
            })
            .await
    }
}
