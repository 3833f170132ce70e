//! Rows that people have left out of a slot are taken out of its later files first.

use loadgate_core::Value;
use std::collections::HashMap;
use std::sync::Arc;

use loadgate_core::LoadId;
use loadgate_core::decide::fingerprint::{RowHash, RowHasher};
use loadgate_core::feed::change;
use loadgate_core::read::At;
use loadgate_core::review::diff::RowId;
use sqlx::PgConnection;
use sqlx::types::Json;

use super::file::ReadFile;
use crate::db::rows;
use crate::service::feeds::{Versioned, Versions};
use crate::service::{Error, Result};

/// How often a row was allowed to count, and how often it was left out beyond that.
#[derive(Clone, Copy, Default)]
struct Times {
    kept: usize,
    left_out: usize,
}

/// In order. Of a row that stood twice and was left out once, a mended file's single one stays.
pub(super) async fn of(db: &mut PgConnection, feed: &Versioned, file: &Arc<ReadFile>) -> Result<Vec<At>> {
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
    // A row's vendor and date, or batch, are in its hash, so one map serves all slots.
    let (mut hasher, mut times) = (RowHasher::over(&columns, |_| true), HashMap::<RowHash, Times>::new());
    for left in &decided {
        let mut own = HashMap::<RowHash, Times>::new();
        let count = |(_, part, line): RowId, values: &[Value<'_>]| {
            let seen = own.entry(hasher.hash(values)).or_default();
            *if left.lines.contains(&(part, line)) { &mut seen.left_out } else { &mut seen.kept } += 1;
            Ok::<_, Error>(())
        };
        rows::for_each_of(db, &feed.feed, &[LoadId(left.source)], &columns, count).await?;
        for (hash, own) in own.into_iter().filter(|(_, own)| own.left_out > 0) {
            let all = times.entry(hash).or_default();
            *all = Times { kept: own.kept, left_out: all.left_out + own.left_out };
        }
    }
    let wanted: Vec<bool> = slots.iter().map(|slot| decided.iter().any(|left| left.key == slot.key)).collect();
    let (feed, file) = (feed.feed.clone(), file.clone());
    let omitted = tokio::task::spawn_blocking(move || {
        let (mut hasher, mut omitted) = (
            RowHasher::over(&feed.columns, |column| columns.iter().any(|shared| shared.name == column.name)),
            Vec::new(),
        );
        file.reading.for_each_row_of(&feed, &file.parts, &wanted, |_, row| {
            match times.get_mut(&hasher.hash(row.values)) {
                Some(Times { kept: kept @ 1.., .. }) => *kept -= 1,
                Some(Times { left_out: left_out @ 1.., .. }) => {
                    *left_out -= 1;
                    omitted.push((row.part, row.line));
                }
                _ => {}
            }
            Ok(true)
        })?;
        std::io::Result::Ok(omitted)
    });
    Ok(omitted.await??)
}

pub(super) fn notice(omitted: &[At]) -> Option<String> {
    let lines: Vec<u64> = omitted.iter().map(|(_, line)| *line).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "Taken out first, since a reviewer has left the same rows out before: line \
        {}. To undo that, have the file read again.",
            loadgate_core::some_of(&lines)
        )
    })
}
