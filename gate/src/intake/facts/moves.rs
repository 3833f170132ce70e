//! Where loads would stand if their bytes were read today.
//!
//! After a feed changes how it reads vendor, date or batch, a retry lands in a new slot and would count twice.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::decide::flags::slot_moved;
use loadgate_core::feed::{Edition, change};
use loadgate_core::{Digest, LoadId, SlotId};
use sqlx::{AssertSqlSafe, PgConnection};

use crate::Result;
use crate::db::blobs;
use crate::db::feed_table::table;
use crate::db::types::{Sql, numbers};
use crate::feeds::{Versioned, Versions};
use crate::intake::file::read_file;

/// By the key of the slot in which they now belong: counted loads first, then pending, rejected and withdrawn ones.
/// Each file is read once for each way of reading slots.
pub(crate) async fn moved_loads(
    db: &mut PgConnection,
    versions: &mut Versions<'_>,
) -> Result<HashMap<String, Vec<LoadId>>> {
    let feed = versions.current;
    let rule = change::slot_rule(&feed.feed).to_string();
    let mut other_rules = Vec::new();
    for version in 1..feed.version {
        other_rules.extend((change::slot_rule(&*versions.get(db, version).await?).as_str() != rule).then_some(version));
    }
    if other_rules.is_empty() {
        return Ok(HashMap::new());
    }
    // What one version cannot read, the next may.
    let failed_rule = format!("{rule} unreadable under {}", feed.version);
    let unplaced = sqlx::query_file!("sql/intake/unplaced_loads.sql", feed.id.0, &other_rules, rule, failed_rule);
    for arrival in unplaced.fetch_all(&mut *db).await? {
        let mut slots = slots_today(db, feed, &arrival.file_sha256.into(), &arrival.filename, &arrival.loads.0).await?;
        for load in arrival.loads.0 {
            let keys = Vec::from_iter(slots.remove(&load).unwrap_or_default());
            let rule = if keys.is_empty() { &failed_rule } else { &rule };
            sqlx::query!(
                "INSERT INTO loadgate.slots_today VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                load.0,
                rule,
                &keys
            )
            .execute(&mut *db)
            .await?;
        }
    }
    let moved = sqlx::query_file!("sql/intake/moved_loads.sql", feed.id.0, rule);
    let mut by_slot: HashMap<String, Vec<_>> = HashMap::new();
    for load in moved.fetch_all(db).await? {
        by_slot.entry(load.key).or_default().push(LoadId(load.id));
    }
    Ok(by_slot)
}

/// Nothing for bytes whose slots today's feed cannot read.
async fn slots_today(
    db: &mut PgConnection,
    feed: &Versioned,
    sha256: &Digest,
    filename: &str,
    loads: &[LoadId],
) -> Result<HashMap<LoadId, BTreeSet<String>>> {
    let bytes = blobs::to_file(db, sha256).await?;
    let mut found = None;
    // Today's reader goes first, since a retry would meet that.
    let editions = [Edition::THIRD, Edition::SECOND, Edition::FIRST].into_iter();
    for lenient in editions.flat_map(|edition| change::reading_slots_only(&feed.feed.as_it_read(edition))).map(Arc::new)
    {
        if let Ok(file) = read_file(&lenient, &bytes, filename).await? {
            found = Some((lenient, file));
            break;
        }
    }
    let Some((lenient, file)) = found else { return Ok(HashMap::new()) };
    let statement = format!("SELECT _part, source_line, load_id FROM {} WHERE load_id = ANY ($1)", table(&feed.feed));
    let stored = sqlx::query_as(AssertSqlSafe(statement)).bind(numbers(loads)).fetch(db);
    let load_of: HashMap<(usize, u64), LoadId> = stored
        .map_ok(|(part, line, load): (i16, i32, _)| ((part as usize, line as u64), LoadId(load)))
        .try_collect()
        .await?;
    Ok(tokio::task::spawn_blocking(move || slot_moved::slots_today(&lenient, &file.reading, &file.parts, &load_of))
        .await??)
}

/// Loads whose slot differs from one of these only by leading zeros, spaces or invisible characters. Counted ones
/// first.
pub(super) async fn respelled_loads(db: &mut PgConnection, slots: &[SlotId]) -> Result<HashMap<SlotId, Vec<LoadId>>> {
    let respelled = sqlx::query_file!("sql/intake/respelled_loads.sql", &numbers(slots));
    Ok(respelled
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|found| (SlotId(found.slot), LoadId(found.load)))
        .into_group_map())
}
