//! What can be read of a refused file, so that a later file can be seen to have it all.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;

use chrono::NaiveDate;
use itertools::Itertools;

use super::cut::container::Parts;
use super::problem::Problem;
use super::scan::{Pass, scan};
use crate::feed::{Column, ColumnRole, Source};
use crate::sensitive::cards::masked;
use crate::{Amount, Feed, Reason, Totals, limits};

/// Stands in for a vendor or a batch whose column is missing.
const UNREAD: &str = "?";

#[derive(Clone, Debug, Default)]
pub struct Salvage {
    /// By vendor, which is blank where it cannot be read.
    pub days: BTreeMap<(String, NaiveDate), DayRows>,
    /// The file was read to its end, and has no other days.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default)]
pub struct DayRows {
    /// Each with its currency.
    pub amounts: Vec<(String, Amount)>,
    /// Further rows, whose amounts are not known.
    pub blind_rows: i64,
    /// It has rows that could not be read at all.
    pub is_damaged: bool,
    pub totals: Totals,
}

/// How often each amount counts on a day, by currency.
pub type Counted = HashMap<(String, Amount), i64>;

impl Salvage {
    pub fn dates(&self) -> Vec<NaiveDate> {
        self.days.keys().map(|(_, day)| *day).collect()
    }
}

impl DayRows {
    /// For a day of which nothing is known.
    pub fn unread() -> Self {
        Self { is_damaged: true, ..Self::default() }
    }

    fn row_count(&self) -> i64 {
        self.amounts.len() as i64 + self.blind_rows
    }

    pub fn is_within(&self, counted: &Counted) -> bool {
        let has = |(row, times): (&(String, Amount), usize)| counted.get(row).is_some_and(|has| *has >= times as i64);
        self.row_count() <= counted.values().sum() && self.amounts.iter().counts().into_iter().all(has)
    }

    /// Whether the file would have changed no figure of the day. Where it `holds_the_day`, a row that it lacks is a change.
    pub fn counts_already(&self, counted: &Counted, holds_the_day: bool) -> bool {
        let is_known = !self.is_damaged && self.blind_rows == 0;
        is_known && self.is_within(counted) && (!holds_the_day || self.row_count() == counted.values().sum::<i64>())
    }
}

/// `problems` are those for which the file is refused. A row whose key has come before is taken once.
pub fn salvage(feed: &Feed, parts: &Parts, problems: &[Problem]) -> io::Result<Salvage> {
    let missing = problems.iter().filter(|problem| problem.reason == Reason::MissingColumn).collect_vec();
    let is_missing = |column: &Column| missing.iter().any(|problem| problem.column.as_ref() == Some(&column.name));
    let lacks = |role: ColumnRole| feed.column_with(role).is_some_and(is_missing);
    if lacks(ColumnRole::Date) {
        return Ok(Salvage::default());
    }
    let mut lenient = feed.clone();
    lenient.columns.iter_mut().filter(|column| is_missing(column)).for_each(do_without);
    if missing.iter().any(|problem| problem.column.is_none()) {
        lenient.controls.clear();
    }
    let is_blind = lacks(ColumnRole::Amount) || lacks(ColumnRole::Currency);
    let vendor = |read: &str| if lacks(ColumnRole::Vendor) { String::new() } else { masked(read).into_owned() };
    // Such as a totals row, whose cells are sound.
    let is_no_data = |line: u64| {
        problems.iter().any(|problem| {
            (Reason::Unreadable..Reason::DateMismatch).contains(&problem.reason) && problem.line == Some(line)
        })
    };
    let has_cards = problems.iter().any(|problem| problem.reason == Reason::CardNumbers);
    let keys = lenient.columns.iter().positions(Column::is_key).collect_vec();
    let mut seen = HashSet::new();
    let mut days = BTreeMap::<_, DayRows>::new();
    let mut room = limits::SALVAGED_AMOUNTS;
    let (shape, _) = scan(&lenient, parts, Pass::Again(None), |_| (), &mut |row, ()| {
        let key = keys.iter().map(|place| row.values[*place].to_string()).collect_vec();
        let has_key = room > 0 && key.iter().any(|part| !part.is_empty());
        let is_repeat = has_key && !seen.insert((row.vendor.to_owned(), row.date, key));
        if days.len() <= limits::QUARANTINED_DAYS && !is_repeat && !is_no_data(row.line) {
            let day = days.entry((vendor(row.vendor), row.own_date)).or_default();
            let is_a_card = has_cards && masked(&row.amount.to_string()).contains('*');
            let has_amount = !is_blind && !is_a_card && day.totals.add(row.currency, row.amount).is_ok() && room > 0;
            day.amounts.extend(has_amount.then(|| (row.currency.to_owned(), row.amount)));
            day.blind_rows += i64::from(!has_amount);
            room = room.saturating_sub(1);
        }
        Ok(None)
    })?;
    for (read, day) in shape.damaged_days {
        days.entry((vendor(&read), day)).or_default().is_damaged = true;
    }
    let is_whole = shape.is_read_to_its_end && (1..=limits::QUARANTINED_DAYS).contains(&days.len());
    Ok(Salvage { days: days.into_iter().take(limits::QUARANTINED_DAYS).collect(), is_whole })
}

fn do_without(column: &mut Column) {
    let stand_in = match column.role {
        Some(ColumnRole::Amount) => "0",
        Some(ColumnRole::Currency) => crate::NO_CURRENCY,
        Some(ColumnRole::Vendor | ColumnRole::Batch) => UNREAD,
        _ => "",
    };
    *column = Column { source: Source::Constant(stand_in.to_owned()), sign: None, extract: None, ..column.clone() };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_within_what_counts_only_with_each_row_as_often_as_it_stands() {
        let rows = |amounts: &[i128]| {
            amounts.iter().map(|amount| ("EUR".to_owned(), Amount::new(*amount, 0).unwrap())).collect_vec()
        };
        let counted: Counted =
            rows(&[5, 5, 7]).into_iter().counts().into_iter().map(|(row, times)| (row, times as i64)).collect();
        for (amounts, blind_rows, is_within, counts_already) in [
            (&[5, 7, 5][..], 0, true, true),
            (&[5, 7], 0, true, false),
            (&[7, 7], 0, false, false),
            (&[], 3, true, false),
            (&[5], 3, false, false),
        ] {
            let day = DayRows { amounts: rows(amounts), blind_rows, ..DayRows::default() };
            assert_eq!((day.is_within(&counted), day.counts_already(&counted, true)), (is_within, counts_already));
        }
    }
}
