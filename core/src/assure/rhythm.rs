//! Advice for a feed that is set up for one final file a day, while its vendor sends otherwise.

use chrono::{Datelike, NaiveDate, Weekday};

use crate::feed::{Pattern, Schedule, SlotKind};
use crate::review::diff::{Diff, Shape};
use crate::{ColumnRole, Feed};

/// How many of a vendor's latest dates show its rhythm.
pub const TELLING_DATES: i64 = 6;

pub(crate) const WEEKDAYS: &str = r#"days = ["mon", "tue", "wed", "thu", "fri"]"#;

/// The setting that would have let a correction through, if it only adds rows.
pub fn hint_for_review(feed: &Feed, diff: &Diff) -> Option<&'static str> {
    let is_final = feed.delivery.pattern == Pattern::Final;
    let has_key = feed.keys().next().is_some();
    match diff {
        _ if !is_final || diff.added == 0 || diff.changed + diff.unlisted > 0 => None,
        Diff { shape: Shape::Edited | Shape::SameTotal, removed: 0, .. } => Some(
            "This file only adds rows to what counts. If each of this vendor's files holds all rows so far, `pattern \
             = \"growing\"` under [delivery] lets such a file through.",
        ),
        Diff { shape: Shape::Edited | Shape::SameTotal | Shape::NothingInCommon, .. } if has_key => Some(
            "This file has new keys, and changes no row. If this vendor's files each hold some of the rows, `pattern \
             = \"increments\"` under [delivery] lets such a file through.",
        ),
        Diff { shape: Shape::NothingInCommon, .. }
            if feed.delivery.slot == SlotKind::Date && feed.column_with(ColumnRole::Batch).is_none() =>
        {
            Some(
                "If these are late rows that came with another day's file, a feed that takes each file as a batch \
                 lets them through. Add a feed offers that as \"Each day's file, with a few late rows\".",
            )
        }
        _ => None,
    }
}

/// What the days between files suggest: a schedule, or else the longest gap. `dates` are distinct, and in order.
pub fn of(dates: &[NaiveDate]) -> Option<Result<Schedule, i64>> {
    let gaps = || dates.windows(2).map(|pair| (pair[1] - pair[0]).num_days().abs());
    Some(match (gaps().min()?, gaps().max()?) {
        (..=3, _) => Ok(Schedule::Daily),
        (5.., ..=9) => Ok(Schedule::Weekly),
        (25.., ..=36) => Ok(Schedule::Monthly),
        (_, longest) => Err(longest),
    })
}

/// For a missing day of a daily feed.
pub fn hint_for_missing_day(feed: &Feed, dates: &[NaiveDate]) -> Option<String> {
    let (habit, setting) = match of(dates).filter(|_| feed.expect.is_daily())? {
        Ok(Schedule::Daily) if skips_weekends(feed, dates) => ("on weekdays".to_owned(), WEEKDAYS.to_owned()),
        Ok(Schedule::Daily) => return None,
        Ok(schedule) => (schedule.to_string(), format!("schedule = \"{schedule}\"")),
        Err(longest) => (format!("up to {longest} days apart"), format!("max_gap_days = {longest}")),
    };
    Some(format!(
        "This vendor's files have come {habit}. With `{setting}` under [expect], the days between them owe nothing."
    ))
}

/// The feed expects a file on a weekend between these dates, and none of them is on one.
fn skips_weekends(feed: &Feed, dates: &[NaiveDate]) -> bool {
    let is_weekend = |date: &NaiveDate| matches!(date.weekday(), Weekday::Sat | Weekday::Sun);
    let mut between = dates
        .iter()
        .min()
        .into_iter()
        .flat_map(NaiveDate::iter_days)
        .take_while(|date| Some(date) < dates.iter().max());
    !dates.iter().any(is_weekend) && between.any(|date| is_weekend(&date) && feed.expect.expects(date))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vendor_that_skips_weekends_is_told_from_one_that_missed_a_day() {
        let hint = |expect: &str, days: [u32; 3]| {
            let columns = "{ name = 'd', role = 'date' }, { name = 'a', role = 'amount' }";
            let feed = Feed::parse(&format!("name = 'f'\ncolumns = [{columns}]\n[expect]\n{expect}")).unwrap();
            hint_for_missing_day(&feed, &days.map(|day| NaiveDate::from_ymd_opt(2026, 5, day).unwrap()))
        };
        assert!(hint("", [11, 8, 7]).unwrap().contains(WEEKDAYS));
        assert_eq!([hint(WEEKDAYS, [11, 8, 7]), hint("", [11, 9, 8]), hint("", [8, 7, 5])], [None, None, None]);
    }
}
