//! A row's identity whatever its time zone. At 23:30 in New York it is tomorrow in UTC, and so another slot.

use chrono::NaiveDateTime;

use super::fingerprint::RowHasher;
use crate::feed::SlotKind;
use crate::read::Row;
use crate::{Column, ColumnType, Feed, Value};

pub struct InstantDigester {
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
        Some(u64::from_le_bytes(self.hasher.hash(row.values).as_chunks().0[0]).wrapping_add_signed(microseconds))
    }
}
