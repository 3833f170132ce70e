//! A file's rows for one slot: a load to be.

use std::collections::BTreeSet;
use std::fmt;

use chrono::NaiveDate;

use super::checks::controls::Tally;
use crate::decide::fingerprint::{Content, Repetition, fingerprint};
use crate::decide::slot::write_slot_key;
use crate::{Balances, Feed, KeyStatus};

#[derive(Clone, Debug)]
pub struct SlotSummary {
    pub key: String,
    pub vendor: String,
    /// `None` also where the rows have several.
    pub batch: Option<String>,
    pub first_row_date: NaiveDate,
    /// The business date.
    pub last_row_date: NaiveDate,
    /// Where a row of that date first stands: its part and line.
    pub last_dated_row: (usize, u64),
    /// Every date that it has rows for, and the business date.
    pub row_dates: BTreeSet<NaiveDate>,
    pub tally: Tally,
    pub key_status: KeyStatus,
    pub content: Content,
    pub repetition: Repetition,
    pub balances: Option<Balances>,
}

impl fmt::Display for SlotSummary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.batch {
            Some(batch) => write!(formatter, "{}'s batch {batch}", self.vendor),
            None => write!(formatter, "{}'s {}", self.vendor, self.last_row_date),
        }
    }
}

impl SlotSummary {
    pub fn days(&self) -> impl Iterator<Item = (String, NaiveDate)> {
        self.row_dates.iter().map(|&date| (self.vendor.clone(), date))
    }

    /// "Nothing today."
    pub fn empty(feed: &Feed, vendor: &str, date: NaiveDate) -> Self {
        let mut key = String::new();
        write_slot_key(&mut key, feed.delivery.slot, vendor, date, None);
        Self {
            key,
            vendor: vendor.to_owned(),
            batch: None,
            first_row_date: date,
            last_row_date: date,
            last_dated_row: (0, 0),
            row_dates: BTreeSet::from([date]),
            tally: Tally::default(),
            key_status: if feed.keys().next().is_some() { KeyStatus::Present } else { KeyStatus::None },
            content: Content { fingerprint: fingerprint(&mut []), key_fingerprint: None },
            repetition: Repetition::default(),
            balances: None,
        }
    }
}
