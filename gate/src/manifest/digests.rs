//! Where loads' digests are kept, and which loads share one.

use futures_util::TryStreamExt;
use loadgate_core::decide::digests::{Digests, is_key_or_amount};
use loadgate_core::{Feed, LoadId, listed};
use sqlx::PgConnection;

use crate::db::types::numbers;

/// A smaller load is quicker to join.
const FEWEST_ROWS: usize = 1_000;
/// The rule for instants. No column can have this name.
pub const INSTANTS: &str = "(instants)";
const CHUNK_DIGESTS: usize = 128 * 1024;

fn rule(feed: &Feed) -> String {
    listed(feed.columns.iter().filter(|column| is_key_or_amount(column)).map(|column| &column.name))
}

pub fn bare_rule(feed: &Feed) -> String {
    format!("({} alone)", listed(feed.keys().map(|column| &column.name)))
}

pub(super) async fn store(db: &mut PgConnection, feed: &Feed, load: LoadId, digests: &Digests) -> sqlx::Result<()> {
    if digests.keys_with_amounts.len() >= FEWEST_ROWS {
        store_under(db, &rule(feed), load, &digests.keys_with_amounts).await?;
    }
    store_under(db, &bare_rule(feed), load, &digests.keys).await?;
    store_under(db, INSTANTS, load, &digests.instants).await
}

/// All of the source's, since an instant cannot be had from a stored row. One too many costs a closer look, or holds
/// the resend of a row that a person took out.
pub(super) async fn inherit(db: &mut PgConnection, source: LoadId, heir: LoadId) -> sqlx::Result<()> {
    let copy = sqlx::query!(
        "INSERT INTO loadgate.key_digests SELECT $2, rule, position, digests FROM loadgate.key_digests
         WHERE load_id = $1",
        source.0,
        heir.0
    );
    copy.execute(db).await.map(drop)
}

async fn store_under(db: &mut PgConnection, rule: &str, load: LoadId, sorted: &[u64]) -> sqlx::Result<()> {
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
    let mut digested = Vec::new();
    let mut matched = Vec::new();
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
    let mut ours = sorted.partition_point(|digest| *digest < least);
    let mut theirs = 0;
    while let Some((&our, their)) = sorted.get(ours).zip(stored.get(theirs).copied().map(u64::from_le_bytes)) {
        if our == their {
            return true;
        }
        (ours, theirs) = (ours + usize::from(our < their), theirs + usize::from(their < our));
    }
    false
}
