//! Eight bytes for each row, by which loads are ruled out as sharing it, without a join of millions of rows.

use chrono::NaiveDateTime;
use itertools::Itertools;

use super::fingerprint::RowHasher;
use crate::feed::SlotKind;
use crate::read::Row;
use crate::{Column, ColumnRole, ColumnType, Feed, Value};

/// Each list is sorted. They are stored, so their form is fixed.
#[derive(Clone, Debug, Default)]
pub struct Digests {
    pub keys_with_amounts: Vec<u64>,
    /// Only where a row is known by its key.
    pub keys: Vec<u64>,
    /// Of the rows whose time has a zone.
    pub instants: Vec<u64>,
}

impl Digests {
    pub fn absorb(&mut self, other: Self) {
        self.keys_with_amounts.extend(other.keys_with_amounts);
        self.keys.extend(other.keys);
        self.instants.extend(other.instants);
        self.sort();
    }

    pub fn sort(&mut self) {
        [&mut self.keys_with_amounts, &mut self.keys, &mut self.instants]
            .into_iter()
            .for_each(|list| list.sort_unstable());
    }
}

pub struct Digester {
    key_places: Vec<usize>,
    keys_with_amounts: Option<RowHasher>,
    keys: Option<RowHasher>,
    instants: Option<InstantDigester>,
}

impl Digester {
    pub fn of(feed: &Feed) -> Self {
        let key_places: Vec<usize> = feed.columns.iter().positions(Column::is_key).collect();
        let looks_for_keys = !key_places.is_empty() && feed.delivery.key_window_days > 0;
        Self {
            keys_with_amounts: looks_for_keys.then(|| RowHasher::over(&feed.columns, is_key_or_amount)),
            keys: feed.knows_rows_by_key().then(|| RowHasher::over(&feed.columns, Column::is_key)),
            instants: InstantDigester::of(feed),
            key_places,
        }
    }

    /// It leaves `digests` unsorted.
    pub fn add(&mut self, row: &Row<'_>, digests: &mut Digests) {
        if self.key_places.iter().all(|&place| !matches!(row.values[place], Value::Null)) {
            digests.keys_with_amounts.extend(self.keys_with_amounts.as_mut().map(|hasher| short(hasher, row)));
            digests.keys.extend(self.keys.as_mut().map(|hasher| short(hasher, row)));
        }
        digests.instants.extend(self.instants.as_mut().and_then(|instants| instants.digest(row)));
    }
}

pub fn is_key_or_amount(column: &Column) -> bool {
    matches!(column.role, Some(ColumnRole::Key | ColumnRole::Amount))
}

fn short(hasher: &mut RowHasher, row: &Row<'_>) -> u64 {
    u64::from_le_bytes(hasher.hash(row.values).as_chunks().0[0])
}

/// A row's identity whatever its time zone. At 23:30 in New York it is tomorrow in UTC, and so another slot.
struct InstantDigester {
    hasher: RowHasher,
    timestamps: Vec<usize>,
}

impl InstantDigester {
    /// `None` for a feed in which no date can move a row to another slot.
    pub fn of(feed: &Feed) -> Option<Self> {
        let is_time = |column: &Column| matches!(column.kind, ColumnType::Date | ColumnType::Timestamp);
        let timestamps = feed
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| column.kind == ColumnType::Timestamp && column.fingerprint);
        (feed.delivery.slot != SlotKind::Batch && super::flags::suspect_replay::is_on(feed)).then(|| Self {
            hasher: RowHasher::over(&feed.columns, |column| column.is_content() && !is_time(column)),
            timestamps: timestamps.map(|(index, _)| index).collect(),
        })
    }

    /// `None` for a row that has no time with a zone.
    pub fn digest(&mut self, row: &Row<'_>) -> Option<u64> {
        let is_near = |at: &NaiveDateTime| (at.date() - row.date).num_days().abs() <= 1;
        let beside = self.timestamps.iter().find_map(|&index| match row.values[index] {
            Value::Timestamp { at, utc: true } => Some(at).filter(is_near),
            _ => None,
        });
        let microseconds = row.instant.or(beside)?.and_utc().timestamp_micros();
        Some(short(&mut self.hasher, row).wrapping_add_signed(microseconds))
    }
}
