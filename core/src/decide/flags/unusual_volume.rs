//! `UNUSUAL_VOLUME`: a load is far from what its vendor usually sends on that weekday.

use std::collections::BTreeSet;

use super::candidate::{Candidate, Raised};
use crate::grouped;
use crate::value::money::in_words;
use crate::{Amount, Inexact, Totals, counted};
use rust_decimal::Decimal;

pub const TITLE: &str = "Its volume is unusual";
pub const COMPARED_LOADS: i64 = 8;
const FEWEST_LOADS: usize = 4;
const FACTOR: usize = 3;

#[derive(Default)]
pub struct Volume {
    pub rows: i64,
    pub totals: Totals,
}

#[derive(Default)]
pub struct Facts {
    /// The vendor's last counted loads of the same weekday.
    pub earlier: Vec<Volume>,
    /// Where files overlap, it is the day that is judged.
    pub day: Option<Day>,
}

pub struct Day {
    /// What counts in the slot, and would go on counting.
    pub beside: Volume,
    /// Then it can only be too large.
    pub may_grow: bool,
    /// One of its loads has said so already.
    pub is_noted: bool,
}

impl Volume {
    pub fn plus(&self, other: &Self) -> Result<Self, Inexact> {
        Ok(Self { rows: self.rows + other.rows, totals: Totals::sum([&self.totals, &other.totals])? })
    }
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    load.feed.review.hold_unusual_volume.then(|| Some((None, note(load, facts)?)))?
}

/// It stands on the load and raises an alert, whether or not the feed holds such loads.
pub fn note(load: &Candidate<'_>, facts: &Facts) -> Option<String> {
    let own = Volume { rows: load.row_count as i64, totals: load.totals.clone() };
    let too_long = |_| Some("Its totals, or its vendor's usual ones, are too large to compare.".to_owned());
    let weekday = load.business_date.format("%A").to_string();
    match &facts.day {
        None => unusual(&own, &facts.earlier, &weekday),
        Some(Day { is_noted: true, .. }) => Ok(None),
        Some(Day { beside, may_grow, .. }) => {
            own.plus(beside).and_then(|day| judged(&day, *may_grow, &facts.earlier, &weekday))
        }
    }
    .unwrap_or_else(too_long)
}

/// What is unusual, in words, if anything is. `earlier` are of the same vendor and `weekday`.
pub fn unusual(load: &Volume, earlier: &[Volume], weekday: &str) -> Result<Option<String>, Inexact> {
    judged(load, false, earlier, weekday)
}

fn judged(load: &Volume, may_grow: bool, earlier: &[Volume], weekday: &str) -> Result<Option<String>, Inexact> {
    if earlier.len() < FEWEST_LOADS {
        return Ok(None);
    }
    let mut oddities = Vec::new();
    let rows = |volume: &Volume| Amount::new(volume.rows.into(), 0);
    let usual = median(earlier.iter().map(rows).collect::<Result<_, _>>()?)?;
    if is_far(rows(load)?, usual, may_grow)? {
        let usual = grouped(usual);
        oddities.push(format!(
            "{} against a usual {}",
            counted(grouped(load.rows), "row"),
            usual.trim_end_matches('0').trim_end_matches('.')
        ));
    }
    let currencies: BTreeSet<&str> =
        earlier.iter().flat_map(|volume| volume.totals.iter().map(|(currency, _)| currency)).collect();
    for currency in currencies {
        let total = load.totals.of(currency);
        let usual = median(earlier.iter().map(|volume| volume.totals.of(currency)).collect())?;
        // A currency that most days lack has no usual amount.
        if usual != Amount::ZERO && is_far(total, usual, may_grow)? {
            let usual = Amount::from(Decimal::from(usual).round_dp(total.digits_and_scale().1.max(2)));
            oddities.push(format!("{} against a usual {}", in_words(grouped(total), currency), grouped(usual)));
        }
    }
    let basis = format!("the median of its last {}", counted(earlier.len(), weekday));
    Ok((!oddities.is_empty()).then(|| format!("It has {}, by {basis}.", oddities.join(", and "))))
}

fn median(mut values: Vec<Amount>) -> Result<Amount, Inexact> {
    values.sort();
    let (digits, scale) = values[(values.len() - 1) / 2].plus(values[values.len() / 2])?.digits_and_scale();
    Amount::new(digits * 5, scale + 1)
}

/// A total of the other sign is far below.
fn is_far(value: Amount, usual: Amount, may_grow: bool) -> Result<bool, Inexact> {
    let times = |amount: Amount| [amount; FACTOR].into_iter().try_fold(Amount::ZERO, Amount::plus);
    let (value, usual) = if usual < Amount::ZERO { (value.negated(), usual.negated()) } else { (value, usual) };
    Ok(value > times(usual)? || (!may_grow && times(value)? < usual))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    fn volume(rows: i64, totals: &str) -> Volume {
        Volume { rows, totals: toml::from_str(totals).unwrap() }
    }

    #[test]
    fn only_a_feed_that_asks_holds_it() {
        let facts = Facts { earlier: (0..4).map(|_| volume(100, "")).collect(), day: None };
        assert_says(raise(&load("review.hold_unusual_volume = true"), &facts), Some("6 rows against a usual 100"));
        assert_says(raise(&load(""), &facts), None);
    }

    #[test]
    fn only_more_than_three_times_from_the_median_is_unusual() {
        let usual = |sign: &str| {
            [(8, 200), (9, 290), (9, 310), (900, 90_000)]
                .map(|(rows, total)| volume(rows, &format!("USD = '{sign}{total}'")))
        };
        let cases = [
            ("", volume(27, "USD = '900.00'"), None),
            ("", volume(3, "USD = '100.00'\nGBP = '5'"), None),
            ("", volume(28, "USD = '300'"), Some("28 rows against a usual 9,")),
            ("", volume(2, "USD = '300'"), Some("2 rows against")),
            ("", volume(9, "USD = '900.01'"), Some("900.01 USD against a usual 300.00")),
            ("", volume(9, "USD = '99.99'"), Some("99.99 USD")),
            ("", volume(9, "USD = '-300'"), Some("-300.00 USD")),
            ("", volume(9, "EUR = '300'"), Some("0.00 USD")),
            ("-", volume(9, "USD = '-800'"), None),
            ("-", volume(9, "USD = '-901'"), Some("-901.00 USD against a usual -300.00")),
        ];
        for (sign, load, words) in cases {
            let said = unusual(&load, &usual(sign), "Monday").unwrap();
            assert!(
                said.as_ref().map_or(words.is_none(), |said| words.is_some_and(|words| said.contains(words))),
                "{said:?}"
            );
        }
        assert_eq!(unusual(&volume(1, ""), &usual("")[..3], "Monday"), Ok(None));
    }
}
