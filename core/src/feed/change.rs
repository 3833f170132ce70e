//! What a new version of a feed may change, once the feed has loads.

use super::{CellRef, Column, ColumnRole, ColumnType, Delivery, Feed, FileSettings, Source};
use crate::Digest;
use crate::value::number::Direction;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Forbidden {
    #[error("its slot cannot change from {from} to {to}: earlier files would no longer be found as duplicates")]
    Slot { from: super::SlotKind, to: super::SlotKind },
    #[error(
        "column `{column}` cannot change its type from {from} to {to}: rows are stored as {from}. A column without a \
         role may become text"
    )]
    Type { column: String, from: ColumnType, to: ColumnType },
    #[error(
        "column `{0}` cannot change its role, except to become `booked`, or to become or stop being a key or a \
         balance: stored totals rest on it"
    )]
    Role(String),
    #[error(
        "column `{0}` cannot be removed or renamed: reports read it. Keep it, with `optional = true` or a new `from`"
    )]
    Removed(String),
}

/// `earlier` is every version that the feed has had since it stored rows, the current one last.
pub fn check(earlier: &[Feed], new: &Feed) -> Result<(), Forbidden> {
    let Some(current) = earlier.last() else { return Ok(()) };
    if current.delivery.slot != new.delivery.slot {
        return Err(Forbidden::Slot { from: current.delivery.slot, to: new.delivery.slot });
    }
    if let Some(gone) = current.columns.iter().find(|old| !old.is_key() && new.column(&old.name).is_none()) {
        return Err(Forbidden::Removed(gone.name.clone()));
    }

    if let Some(booked) = current.booked.map(|place| &current.columns[place].name)
        && new.booked.map(|place| &new.columns[place].name) != Some(booked)
    {
        return Err(Forbidden::Role(booked.clone()));
    }

    // A dropped key stays in the table, so it can come back only as it was.
    for old in earlier.iter().flat_map(|feed| &feed.columns) {
        let Some(column) = new.column(&old.name) else { continue };
        if column.lasting_role() != old.lasting_role() {
            return Err(Forbidden::Role(old.name.clone()));
        }
        if column.kind != old.kind && !becomes_text(old, column) {
            return Err(Forbidden::Type { column: old.name.clone(), from: old.kind, to: column.kind });
        }
    }
    Ok(())
}

/// Text holds any value, so this loses nothing.
pub fn becomes_text(old: &Column, new: &Column) -> bool {
    old.role.is_none() && old.kind != ColumnType::Text && new.kind == ColumnType::Text
}

/// Most refused changes only mean that a column is now to be read from another header.
pub fn what_would_work(current: &Feed, new: &Feed) -> Option<String> {
    let is_displaced =
        |old: &&Column| new.column(&old.name).is_none_or(|kept| kept.lasting_role() != old.lasting_role());
    current.columns.iter().filter(|old| !old.is_key()).filter(is_displaced).find_map(|old| {
        let is_its_heir = |heir: &&Column| {
            (heir.role, heir.kind) == (old.role, old.kind)
                && current.column(&heir.name).is_none_or(|was| was.role != heir.role)
        };
        let heir = new.columns.iter().find(is_its_heir)?;
        let from = match &heir.source {
            Source::Default => toml::Value::from(heir.name.as_str()),
            Source::Cell(CellRef::Headers(headers)) => headers.first()?.as_str().into(),
            Source::Cell(CellRef::Position(index)) => (*index as i64 + 1).into(),
            _ => return None,
        };
        Some(format!(
            "To read another cell into it, keep the column `{}` as it was, and give it `from = {from}`.",
            old.name
        ))
    })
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

/// Equal for two versions that put the same bytes in the same slots. It only ever keys a cache.
pub fn slot_rule(feed: &Feed) -> Digest {
    let placing = feed.columns.iter().enumerate().filter(|(_, column)| feed.delivery.slot.holds(column.role));
    let mut sources: Vec<String> = placing
        .map(|(index, column)| {
            let implied =
                matches!(column.source, Source::Default).then(|| (&column.name, (!feed.file.header).then_some(index)));
            format!("{:?}", (column.role, &column.source, implied, &column.formats, &column.extract, column.timezone))
        })
        .collect();
    sources.sort();
    Digest::of(format!("{:?}", (sources, feed.file.encoding, feed.file.quoting)))
}

/// The feed with every check loosened that has no bearing on a row's slot, so that older files still pass.
/// First with its amount, which helps to tell data from titles; then without.
pub fn reading_slots_only(feed: &Feed) -> [Feed; 2] {
    let loosened = |column: &Column| match column.role {
        Some(ColumnRole::Date | ColumnRole::Amount) => column.clone(),
        role if feed.delivery.slot.holds(role) => column.clone(),
        _ if matches!(column.source, Source::DebitCredit { .. }) => Column { optional: true, ..column.clone() },
        // A file without headers shows a lost key only by its width.
        _ if column.is_key() && !feed.file.header => column.clone(),
        _ => Column {
            role: None,
            kind: ColumnType::Text,
            optional: feed.file.header || column.optional,
            ..column.clone()
        },
    };
    let skip = feed.file.skip.iter().chain(feed.controls.iter().map(|control| &control.row)).cloned().collect();
    let lenient = Feed {
        columns: feed.columns.iter().map(loosened).collect(),
        file: FileSettings {
            detect_totals: false,
            ignores_balances: true,
            has_passed: true,
            unmarked: Some(Direction::Credit),
            skip,
            ..feed.file.clone()
        },
        delivery: Delivery { slot: feed.delivery.slot, split: true, ..Delivery::default() },
        controls: Vec::new(),
        booked: None,
        ..feed.clone()
    };
    let mut unpriced = lenient.clone();
    for amount in
        unpriced.columns.iter_mut().filter(|column| feed.file.header && column.role == Some(ColumnRole::Amount))
    {
        (amount.source, amount.sign) = (Source::Constant("0".to_owned()), None);
    }
    [lenient, unpriced]
}
