//! Rules large loads out as sharing a key with a new one, without a join of millions of rows.

use futures_util::TryStreamExt;
use itertools::Itertools;
use loadgate_core::decide::fingerprint::RowHasher;
use loadgate_core::feed::Pattern;
use loadgate_core::{Column, ColumnRole, Feed, LoadId, Value, listed};
use sqlx::PgConnection;

use crate::db::types::numbers;

/// A smaller load is quicker to join.
const FEWEST_ROWS: usize = 1_000;
/// The rule for `InstantDigester`. No column can have this name.
pub const INSTANTS: &str = "(instants)";
const CHUNK_DIGESTS: usize = 128 * 1024;

fn is_digested(column: &Column) -> bool {
    matches!(column.role, Some(ColumnRole::Key | ColumnRole::Amount))
}

fn rule(feed: &Feed) -> String {
    listed(feed.columns.iter().filter(|column| is_digested(column)).map(|column| &column.name))
}

pub fn bare_rule(feed: &Feed) -> String {
    format!("({} alone)", listed(feed.keys().map(|column| &column.name)))
}

pub struct Digester {
    hasher: RowHasher,
    keys: Vec<usize>,
}

impl Digester {
    /// `None` for a feed that does not look for keys in other loads.
    pub fn of(feed: &Feed) -> Option<Self> {
        let keys: Vec<usize> = feed.columns.iter().positions(Column::is_key).collect();
        (!keys.is_empty() && feed.delivery.key_window_days > 0)
            .then(|| Self { hasher: RowHasher::over(&feed.columns, is_digested), keys })
    }

    /// Without the amount. `None` but for a feed of increments.
    pub fn of_bare_keys(feed: &Feed) -> Option<Self> {
        let keys = feed.columns.iter().positions(Column::is_key).collect();
        (feed.delivery.pattern == Pattern::Increments)
            .then(|| Self { hasher: RowHasher::over(&feed.columns, Column::is_key), keys })
    }

    /// `None` for a row that lacks its key.
    pub fn digest(&mut self, row: &[Value<'_>]) -> Option<u64> {
        let has_key = self.keys.iter().all(|&key| !matches!(row[key], Value::Null));
        has_key.then(|| u64::from_le_bytes(self.hasher.hash(row).as_chunks().0[0]))
    }
}

pub async fn store(db: &mut PgConnection, feed: &Feed, load: LoadId, sorted: &[u64]) -> sqlx::Result<()> {
    store_under(db, &rule(feed), load, if sorted.len() >= FEWEST_ROWS { sorted } else { &[] }).await
}

pub async fn store_under(db: &mut PgConnection, rule: &str, load: LoadId, sorted: &[u64]) -> sqlx::Result<()> {
    for (chunk, position) in sorted.chunks(CHUNK_DIGESTS).zip(0..) {
        let bytes: Vec<u8> = chunk.iter().flat_map(|digest| digest.to_le_bytes()).collect();
        sqlx::query!("INSERT INTO loadgate.key_digests VALUES ($1, $2, $3, $4)", load.0, rule, position, bytes)
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}

/// Those of `loads` that may have one of these rows' keys with the same amount.
pub async fn suspects(
    db: &mut PgConnection,
    feed: &Feed,
    sorted: &[u64],
    mut loads: Vec<LoadId>,
) -> sqlx::Result<Vec<LoadId>> {
    let (digested, matched) = matching(db, &rule(feed), sorted, &loads).await?;
    loads.retain(|load| matched.contains(load) || !digested.contains(load));
    Ok(loads)
}

/// Those of `loads` that have digests under `rule`, and those that have one of `sorted`.
pub async fn matching(
    db: &mut PgConnection,
    rule: &str,
    sorted: &[u64],
    loads: &[LoadId],
) -> sqlx::Result<(Vec<LoadId>, Vec<LoadId>)> {
    let (mut digested, mut matched) = (Vec::new(), Vec::new());
    let chunks = sqlx::query!(
        "SELECT load_id, digests FROM loadgate.key_digests WHERE load_id = ANY ($1) AND rule = $2",
        &numbers(loads),
        rule
    );
    let mut chunks = chunks.fetch(db);
    while let Some(chunk) = chunks.try_next().await? {
        digested.push(LoadId(chunk.load_id));
        matched.extend(overlap(sorted, chunk.digests.as_chunks().0).then_some(LoadId(chunk.load_id)));
    }
    Ok((digested, matched))
}

fn overlap(sorted: &[u64], stored: &[[u8; 8]]) -> bool {
    let least = stored.first().map_or(0, |digest| u64::from_le_bytes(*digest));
    let (mut ours, mut theirs) = (sorted.partition_point(|digest| *digest < least), 0);
    while let Some((&our, their)) = sorted.get(ours).zip(stored.get(theirs).copied().map(u64::from_le_bytes)) {
        if our == their {
            return true;
        }
        (ours, theirs) = (ours + usize::from(our < their), theirs + usize::from(their < our));
    }
    false
}
