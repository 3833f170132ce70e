//! Where loads would stand if their bytes were read today.
//!
//! After a feed changes how it reads vendor, date or batch, a retry lands in a new slot and would count twice.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::TryStreamExt;
use itertools::Itertools;
use sqlx::{AssertSqlSafe, PgConnection};

use super::read_file;
use crate::db::blobs;
use crate::db::feed_table::table;
use crate::domain::codes::Status;
use crate::domain::feed::change;
use crate::domain::fingerprint::Digest;
use crate::domain::ids::{LoadId, SlotId};
use crate::service::Result;
use crate::service::feeds::{Versioned, Versions};

/// By the key of the slot in which they now belong: counted loads first, then pending, rejected and withdrawn ones.
/// Each file is read once for each way of reading slots.
pub(in crate::service) async fn moved_loads(
    db: &mut PgConnection,
    versions: &mut Versions<'_>,
) -> Result<HashMap<String, Vec<(LoadId, Status)>>> {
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
    let unplaced = sqlx::query!(
        r#"SELECT arrival.filename, arrival.file_sha256 AS "sha256: Digest", array_agg(load.id) AS "loads!: Vec<LoadId>"
           FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
           WHERE load.feed_id = $1 AND load.feed_version = ANY ($2)
             AND load.status IN ('ACCEPTED', 'CORRECTION_PENDING', 'REJECTED', 'WITHDRAWN')
             AND NOT EXISTS (SELECT FROM loadgate.slots_today WHERE load_id = load.id AND rule IN ($3, $4))
           GROUP BY load.reading_id, arrival.id"#,
        feed.id.0,
        &other_rules,
        rule,
        failed_rule
    );
    for arrival in unplaced.fetch_all(&mut *db).await? {
        let mut slots = slots_today(db, feed, &arrival.sha256, &arrival.filename, &arrival.loads).await?;
        for load in arrival.loads {
            let keys = Vec::from_iter(slots.remove(&load).unwrap_or_default());
            let rule = if keys.is_empty() { &failed_rule } else { &rule };
            sqlx::query!("INSERT INTO loadgate.slots_today VALUES ($1, $2, $3)", load.0, rule, &keys)
                .execute(&mut *db)
                .await?;
        }
    }
    let moved = sqlx::query!(
        r#"SELECT today AS "key!", load.id, status AS "status: Status"
           FROM loadgate.slots_today
           JOIN loadgate.loads load ON load.id = load_id AND load.status <> 'SUPERSEDED'
           JOIN loadgate.slots own ON own.id = load.slot_id
           CROSS JOIN unnest(slot_keys) today
           WHERE load.feed_id = $1 AND rule = $2 AND today <> own.key ORDER BY status <> 'ACCEPTED', load.id"#,
        feed.id.0,
        rule
    );
    let mut by_slot: HashMap<String, Vec<_>> = HashMap::new();
    for load in moved.fetch_all(db).await? {
        by_slot.entry(load.key).or_default().push((LoadId(load.id), load.status));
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
    let (bytes, mut found) = (blobs::to_file(db, sha256).await?, None);
    for lenient in change::reading_slots_only(&feed.feed).map(Arc::new) {
        if let Ok(file) = read_file(&lenient, &bytes, filename).await? {
            found = Some((lenient, file));
            break;
        }
    }
    let Some((lenient, file)) = found else {
        return Ok(HashMap::new());
    };
    let statement = format!("SELECT _part, source_line, load_id FROM {} WHERE load_id = ANY ($1)", table(&feed.feed));
    let stored = sqlx::query_as(AssertSqlSafe(statement)).bind(loads).fetch(db);
    let load_of: HashMap<(usize, u64), LoadId> =
        stored.map_ok(|(part, line, load): (i16, i32, _)| ((part as usize, line as u64), load)).try_collect().await?;
    let slots = tokio::task::spawn_blocking(move || {
        let mut places: HashMap<LoadId, BTreeSet<usize>> = HashMap::new();
        file.reading.for_each_row(&lenient, &file.parts, |place, row| {
            if let Some(&load) = load_of.get(&(row.part, row.line)) {
                places.entry(load).or_default().insert(place);
            }
            Ok(true)
        })?;
        let keys =
            |places: BTreeSet<usize>| places.into_iter().map(|place| file.reading.slots[place].key.clone()).collect();
        std::io::Result::Ok(places.into_iter().map(|(load, places)| (load, keys(places))).collect())
    });
    Ok(slots.await??)
}

/// Loads whose slot differs from one of these only by leading zeros, spaces or invisible characters. Counted ones first.
pub(super) async fn respelled_loads(
    db: &mut PgConnection,
    slots: &[SlotId],
) -> Result<HashMap<SlotId, Vec<(LoadId, Status)>>> {
    let respelled = sqlx::query!(
        r#"WITH alike AS MATERIALIZED (
               SELECT id, array(SELECT id FROM loadgate.slots WHERE loose_key = own.loose_key AND feed_id = own.feed_id AND id <> ALL ($1)) AS others
               FROM loadgate.slots own WHERE id = ANY ($1))
           SELECT alike.id AS "slot!: SlotId", load.id AS "load!: LoadId", status AS "status!: Status"
           FROM alike, LATERAL (SELECT id, status FROM loadgate.loads WHERE slot_id = ANY (others) ORDER BY status, id) load
           WHERE others <> '{}' AND status NOT IN ('DUPLICATE_RETRY', 'SUPERSEDED') ORDER BY status, load.id"#,
        slots as _
    );
    Ok(respelled
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|found| (found.slot, (found.load, found.status)))
        .into_group_map())
}
