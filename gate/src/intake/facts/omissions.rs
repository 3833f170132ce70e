//! Which of a file's rows people have left out before.

use std::sync::Arc;

use loadgate_core::decide::fingerprint::RowHasher;
use loadgate_core::decide::omissions::Omissions;
use loadgate_core::feed::change;
use loadgate_core::read::At;
use loadgate_core::review::diff::RowId;
use loadgate_core::{LoadId, Value};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::db::rows;
use crate::feeds::{Versioned, Versions};
use crate::intake::file::ReadFile;
use crate::{Error, Result};

/// In order.
pub(crate) async fn of(db: &mut PgConnection, feed: &Versioned, file: &Arc<ReadFile>) -> Result<Vec<At>> {
    let slots = &file.reading.slots;
    let keys: Vec<&str> = slots.iter().map(|slot| slot.key.as_str()).collect();
    let decided = sqlx::query_file!("sql/intake/left_out_lines.sql", feed.id.0, &keys as _).fetch_all(&mut *db).await?;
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
        let mut source = Vec::new();
        let add = |(_, part, line): RowId, values: &[Value<'_>]| {
            source.push((hasher.hash(values), left.lines.contains(&(part, line))));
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
            if omissions.takes_out(&hasher.hash(row.values)) {
                omitted.push((row.part, row.line));
            }
            Ok(true)
        })?;
        std::io::Result::Ok(omitted)
    });
    Ok(omitted.await??)
}
