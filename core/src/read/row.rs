//! A data row.

use std::io;

use chrono::{NaiveDate, NaiveDateTime};

use crate::{Amount, ColumnRole, Feed, NO_CURRENCY, Value};

/// Where a row stands: its part, counted from 0, and its line.
pub type At = (usize, u64);

/// One data row, with the values that its roles point at.
#[derive(Debug)]
pub struct Row<'a> {
    /// Counted from 0.
    pub part: usize,
    pub line: u64,
    /// In the feed's order.
    pub values: &'a [Value<'a>],
    /// The same, but for cells that have been erased. Only these are stored, or compared with stored rows.
    pub stored: &'a [Value<'a>],
    pub vendor: &'a str,
    /// That of its slot.
    pub date: NaiveDate,
    /// Its `booked` date, if it has one.
    pub own_date: NaiveDate,
    pub batch: Option<&'a str>,
    pub currency: &'a str,
    pub amount: Amount,
    /// The time, in UTC, that its date was taken from.
    pub instant: Option<NaiveDateTime>,
}

/// Where each role's value stands in a row.
pub(super) struct Roles {
    pub vendor: Option<usize>,
    pub date: Option<usize>,
    pub batch: Option<usize>,
    pub currency: Option<usize>,
    amount: Option<usize>,
}

impl Roles {
    pub fn of(feed: &Feed) -> Self {
        Self {
            vendor: feed.position_of(ColumnRole::Vendor),
            date: feed.position_of(ColumnRole::Date),
            batch: feed.position_of(ColumnRole::Batch),
            currency: feed.position_of(ColumnRole::Currency),
            amount: feed.position_of(ColumnRole::Amount),
        }
    }

    #[inline(always)]
    pub fn row<'r>(
        &self,
        feed: &'r Feed,
        (part, line): At,
        values: &'r [Value<'r>],
        instant: Option<NaiveDateTime>,
    ) -> io::Result<Row<'r>> {
        let text = |index: Option<usize>| values[index?].as_text();
        let value = |index: Option<usize>| index.map(|index| &values[index]);
        let (Some(&Value::Date(date)), Some(&Value::Decimal(amount))) = (value(self.date), value(self.amount)) else {
            return Err(io::Error::other("a row passed its checks without a date or an amount"));
        };
        let vendor = text(self.vendor).unwrap_or(&feed.name);
        let currency = text(self.currency).unwrap_or(NO_CURRENCY);
        let own_date = Feed::booked_date(feed.booked, values).unwrap_or(date);
        Ok(Row {
            own_date,
            part,
            line,
            values,
            stored: values,
            vendor,
            date,
            batch: text(self.batch),
            currency,
            amount,
            instant,
        })
    }
}
