//! Some of a slot's rows, added up as a load of their own.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::checks::controls::Tally;
use super::slot_summary::SlotSummary;
use crate::decide::fingerprint::{Content, Repetition, RowHash, RowHasher, fingerprint};
use crate::{ColumnRole, Feed, Inexact, NO_CURRENCY, Value};

pub struct Piece {
    /// Without the keys and with them, each with its hashes.
    hashed: [(RowHasher, Vec<RowHash>); 2],
    keys: Vec<usize>,
    has_keys: bool,
    /// The places of date, amount and currency.
    roles: [Option<usize>; 3],
    booked: Option<usize>,
    dates: BTreeSet<NaiveDate>,
    last_date: Option<NaiveDate>,
    tally: Tally,
}

impl Piece {
    pub fn new(feed: &Feed) -> Self {
        Self {
            hashed: [RowHasher::content(feed), RowHasher::content_and_keys(feed)].map(|hasher| (hasher, Vec::new())),
            keys: (0..feed.columns.len()).filter(|&place| feed.columns[place].is_key()).collect(),
            has_keys: false,
            roles: [ColumnRole::Date, ColumnRole::Amount, ColumnRole::Currency].map(|role| feed.position_of(role)),
            dates: BTreeSet::new(),
            booked: feed.booked,
            tally: Tally::default(),
            last_date: None,
        }
    }

    /// `values` are in the feed's order.
    pub fn add(&mut self, values: &[Value<'_>]) -> Result<(), Inexact> {
        for (hasher, hashes) in &mut self.hashed[..if self.keys.is_empty() { 1 } else { 2 }] {
            hashes.push(hasher.hash(values));
        }
        self.has_keys |= self.keys.iter().any(|&key| values[key] != Value::Null);
        if let [Some(&Value::Date(date)), Some(&Value::Decimal(amount)), currency] =
            self.roles.map(|place| Some(&values[place?]))
        {
            self.dates.insert(date);
            self.last_date = self.last_date.max(Some(date));
            self.dates.extend(Feed::booked_date(self.booked, values));
            self.tally.add(currency.and_then(Value::as_text).unwrap_or(NO_CURRENCY), amount).map_err(|_| Inexact)?;
        }
        Ok(())
    }

    /// For rows that are added to those of `whole` which count already.
    pub fn finish_as_addition(self, whole: &SlotSummary) -> SlotSummary {
        let balances = whole.balances.as_ref().and_then(|balances| balances.of_addition(&self.tally.totals));
        SlotSummary { balances, ..self.finish(whole) }
    }

    /// All that the rows do not say is as in `whole`.
    pub fn finish(self, whole: &SlotSummary) -> SlotSummary {
        let [(_, mut plain), (_, mut keyed)] = self.hashed;
        let content = Content {
            fingerprint: fingerprint(&mut plain),
            key_fingerprint: self.has_keys.then(|| fingerprint(&mut keyed)),
        };
        SlotSummary {
            first_row_date: self.dates.first().copied().unwrap_or(whole.first_row_date),
            last_row_date: self.last_date.unwrap_or(whole.last_row_date),
            repetition: Repetition::of(if self.has_keys { &keyed } else { &plain }),
            row_dates: self.dates,
            tally: self.tally,
            content,
            ..whole.clone()
        }
    }
}
