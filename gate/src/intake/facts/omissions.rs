//! Which of a file's rows people have left out before.

use std::collections::HashMap;
use std::sync::Arc;

use loadgate_core::decide::fingerprint::RowHasher;
use loadgate_core::decide::omissions::Omissions;
use loadgate_core::feed::change;
use loadgate_core::read::At;
use loadgate_core::review::diff::{Row, RowId};
use loadgate_core::{Column, Feed, LoadId, Value};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::db::rows;
use crate::db::shared_rows::{self, Lines};
use crate::feeds::Versions;
use crate::intake::current::CurrentArrival;
use crate::intake::file::ReadFile;
use crate::reviews::update::counted_nearby;
use crate::{Error, Result};

/// In order.
pub(crate) async fn of(db: &mut PgConnection, arrival: &CurrentArrival<'_>, file: &Arc<ReadFile>) -> Result<Vec<At>> {
    let feed = arrival.feed;
    let slots = &file.reading.slots;
    let keys: Vec<&str> = slots.iter().map(|slot| slot.key.as_str()).collect();
    let decided = sqlx::query_file!("sql/intake/left_out_lines.sql", feed.id.0, &keys as _, arrival.id.0)
        .fetch_all(&mut *db)
        .await?;
    if decided.is_empty() {
        return Ok(Vec::new());
    }
    let versions =
        Versions::of(feed).several(db, &decided.iter().map(|left| left.feed_version).collect::<Vec<_>>()).await?;
    let columns = change::comparable_columns(
        &feed.feed,
        slots.iter().any(|slot| slot.content.key_fingerprint.is_some()),
        &versions,
    );
    let mut hasher = RowHasher::over(&columns, |_| true);
    let mut omissions = Omissions::default();
    for left in &decided {
        // The very same file says nothing new.
        let disputed = if left.is_of_these_bytes {
            Vec::new()
        } else {
            disputed(db, &feed.feed, LoadId(left.source), &left.lines).await?
        };
        let mut source = Vec::new();
        let add = |(_, part, line): RowId, values: &[Value<'_>]| {
            source.push((hasher.hash(values), left.lines.contains(&(part, line)) && !disputed.contains(&(part, line))));
            Ok::<_, Error>(())
        };
        rows::for_each_of(db, &feed.feed, &[LoadId(left.source)], &columns, add).await?;
        omissions.add_load(source);
    }
    let wanted: Vec<bool> = slots.iter().map(|slot| decided.iter().any(|left| left.key == slot.key)).collect();
    let feed = feed.feed.clone();
    let file = file.clone();
    let omitted = tokio::task::spawn_blocking(move || {
        let mut hasher =
            RowHasher::over(&feed.columns, |column| columns.iter().any(|shared| shared.name == column.name));
        let mut omitted = Vec::new();
        file.reading.for_each_row_of(&feed, &file.parts, &wanted, |_, row| {
            if omissions.takes_out(&hasher.hash(row.stored)) {
                omitted.push((row.part, row.line));
            }
            Ok(true)
        })?;
        std::io::Result::Ok(omitted)
    });
    Ok(omitted.await??)
}

/// Those of the lines whose key counts with other values. The vendor may have gone back to them.
async fn disputed(db: &mut PgConnection, feed: &Feed, source: LoadId, lines: &[(i16, i32)]) -> Result<Vec<(i16, i32)>> {
    if !feed.knows_rows_by_key() {
        return Ok(Vec::new());
    }
    let lines: Vec<i32> = lines.iter().map(|(_, line)| *line).collect();
    let nearby = counted_nearby(db, feed, source, None).await?;
    let counted = shared_rows::sharing_keys(db, feed, &[source], Lines::Only(&lines), &nearby).await?;
    let mut keys = RowHasher::over(&feed.columns, Column::is_key);
    let mut values =
        RowHasher::over(&feed.columns, |column| column.is_content() && !feed.delivery.slot.holds(column.role));
    let mut hashes = |row: &Row| (keys.hash(&row.values), values.hash(&row.values));
    let counted: HashMap<_, _> = counted.iter().map(&mut hashes).collect();
    let mut left_out = rows::on_lines(db, feed, &[source], &lines).await?;
    left_out.retain(|row| {
        let (key, own) = hashes(row);
        counted.get(&key).is_some_and(|other| *other != own)
    });
    Ok(left_out.iter().map(|row| (row.id.1, row.id.2)).collect())
}
