//! `ADJUSTED`: money that someone typed in may have come in a file too.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use itertools::Itertools;

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::Amount;
use crate::value::money::in_words;

pub const TITLE: &str = "An adjustment may hold the same money";
/// Among more rows, some sum would match by chance.
const MOST_COMBINED: usize = 6;

#[derive(Default)]
pub struct Facts {
    /// For a file, the adjustment. For an adjustment, a load of its vendor.
    pub other: Option<(OtherLoad, Sign)>,
}

/// Why two loads may hold the same money.
#[derive(Debug, PartialEq)]
pub enum Sign {
    Key,
    Money(String),
    FirstFile,
}

/// Equal rows of one day. Those that a correction takes away stand fewer than zero times.
pub struct Entry {
    pub day: NaiveDate,
    pub currency: String,
    pub amount: Amount,
    pub times: i64,
}

/// What is left of `new` when it takes the place of `old`.
pub fn net_of(new: Vec<Entry>, old: Vec<Entry>) -> Vec<Entry> {
    let signed = new.into_iter().map(|entry| (entry, 1)).chain(old.into_iter().map(|entry| (entry, -1)));
    let times = signed.map(|(entry, sign)| ((entry.day, entry.currency, entry.amount), sign * entry.times));
    let left = times.into_grouping_map().sum().into_iter().filter(|(_, times)| *times != 0);
    left.map(|((day, currency, amount), times)| Entry { day, currency, amount, times }).collect()
}

/// Money that both sides have on one day: in one row, or in several together.
pub fn equal_money(one: &[Entry], other: &[Entry]) -> Option<Sign> {
    one.iter().map(|entry| (entry.day, &entry.currency)).unique().find_map(|(day, currency)| {
        let [ours, theirs] = [one, other].map(|side| {
            sums(&side.iter().filter(|entry| entry.day == day && entry.currency == *currency).collect_vec())
        });
        let shared = ours.intersection(&theirs).filter(|sum| **sum != Amount::ZERO).max_by_key(|sum| sum.magnitude());
        shared.map(|sum| Sign::Money(in_words(crate::grouped(sum), currency)))
    })
}

fn sums(entries: &[&Entry]) -> BTreeSet<Amount> {
    let signed = |entry: &Entry| if entry.times < 0 { entry.amount.negated() } else { entry.amount };
    let rows = entries.iter().flat_map(|entry| std::iter::repeat_n(signed(entry), entry.times.unsigned_abs() as usize));
    let rows = rows.collect_vec();
    let sum = |some: Vec<&Amount>| some.into_iter().copied().try_fold(Amount::ZERO, Amount::plus).ok();
    if rows.len() <= MOST_COMBINED {
        rows.iter().powerset().filter_map(sum).collect()
    } else {
        sum(rows.iter().collect()).into_iter().chain(rows.iter().copied()).collect()
    }
}

pub fn raise(_: &Candidate<'_>, facts: &Facts) -> Raised {
    let (other, sign) = facts.other.as_ref()?;
    let said = match sign {
        Sign::Key => format!("It has the key of a row that was typed in by hand, in {}.", other.name),
        Sign::Money(money) => format!("It brings {money}, and the same was typed in by hand, in {}.", other.name),
        Sign::FirstFile => {
            format!("It is the first file of a day for which rows were typed in by hand, in {}.", other.name)
        }
    };
    Some((Some(other.id), format!("{said} If that is the same money, withdraw the adjustment as you approve.")))
}

/// For the adjustment itself.
pub fn note(other: &OtherLoad, sign: &Sign) -> super::Flag {
    let shared = match sign {
        Sign::Money(money) => format!("{money} on the same day"),
        _ => "a row with the same key".to_owned(),
    };
    let message = format!("{} has {shared}. If that is the same money, it would count twice.", other.name);
    super::Flag { flag: crate::Reason::Adjusted, load_id: Some(other.id), message }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row that is taken away is written `~5`.
    fn entries(amounts: &str) -> Vec<Entry> {
        let entry = |text: &str| Entry {
            day: NaiveDate::default(),
            currency: "USD".to_owned(),
            amount: text.trim_start_matches('~').to_owned().try_into().unwrap(),
            times: if text.starts_with('~') { -1 } else { 1 },
        };
        amounts.split(' ').map(entry).collect()
    }

    #[test]
    fn rows_equal_an_adjustment_singly_or_together() {
        for (typed, sent, expected) in [
            ("700", "5 700", Some("700.00 USD")),
            ("700", "300 400 9", Some("700.00 USD")),
            ("300 400", "700", Some("700.00 USD")),
            ("-12.50", "~100 87.50", Some("-12.50 USD")),
            ("28", "1 2 3 4 5 6 7", Some("28.00 USD")),
            ("27", "1 2 3 4 5 6 7", None),
            ("700", "-700 699", None),
            ("5 -5", "9 -9", None),
        ] {
            let expected = expected.map(|money| Sign::Money(money.to_owned()));
            assert_eq!(equal_money(&entries(typed), &entries(sent)), expected, "{typed} and {sent}");
        }
    }
}
