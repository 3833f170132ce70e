//! What a new version of a feed may change, once the feed has loads.

use super::{Column, ColumnRole, ColumnType, Feed};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Forbidden {
    #[error("its slot cannot change from {from} to {to}: earlier files would no longer be found as duplicates")]
    Slot { from: super::SlotKind, to: super::SlotKind },
    #[error("column `{column}` cannot change its type from {from} to {to}: rows are stored as {from}")]
    Type { column: String, from: ColumnType, to: ColumnType },
    #[error("column `{0}` cannot change its role, except to become or stop being a key: stored totals rest on it")]
    Role(String),
    #[error(
        "column `{0}` cannot be removed or renamed: reports read it. Keep it, with `optional = true` or a new `from`"
    )]
    Removed(String),
}

/// `earlier` is every version that the feed has had since it stored rows, the current one last.
pub fn check(earlier: &[Feed], new: &Feed) -> Result<(), Forbidden> {
    let Some(current) = earlier.last() else {
        return Ok(());
    };
    if current.delivery.slot != new.delivery.slot {
        return Err(Forbidden::Slot { from: current.delivery.slot, to: new.delivery.slot });
    }
    if let Some(gone) = current.columns.iter().find(|old| !old.is_key() && new.column(&old.name).is_none()) {
        return Err(Forbidden::Removed(gone.name.clone()));
    }
    let role = |column: &Column| column.role.filter(|role| *role != ColumnRole::Key);
    // A dropped key stays in the table, so it can come back only as it was.
    for old in earlier.iter().flat_map(|feed| &feed.columns) {
        let Some(column) = new.column(&old.name) else {
            continue;
        };
        if role(column) != role(old) {
            return Err(Forbidden::Role(old.name.clone()));
        }
        if column.kind != old.kind {
            return Err(Forbidden::Type { column: old.name.clone(), from: old.kind, to: column.kind });
        }
    }
    Ok(())
}

/// Whether equal rows have equal fingerprints under both versions.
pub fn hashes_alike(one: &Feed, other: &Feed) -> bool {
    fn hashed(feed: &Feed) -> impl Iterator<Item = (&str, bool)> {
        feed.columns.iter().filter(|column| column.fingerprint).map(|column| (column.name.as_str(), column.is_key()))
    }
    hashed(one).eq(hashed(other))
}

/// The columns on which a new load is compared with loads that were read under other versions.
pub fn comparable_columns(new: &Feed, new_has_keys: bool, others: &[std::sync::Arc<Feed>]) -> Vec<Column> {
    let is_hashed = |column: &&Column| column.is_content() || (column.is_key() && new_has_keys);
    let is_stored = |column: &&Column| others.iter().all(|other| other.column(&column.name).is_some());
    new.columns.iter().filter(is_hashed).filter(is_stored).cloned().collect()
}
