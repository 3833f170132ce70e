//! Open items as a close records them, and as a total names them.

use std::ops::RangeInclusive;

use chrono::{Days, NaiveDate};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::item::{OpenItem, OpenKind, at_stake};
use crate::{ReviewId, counted, some_of, vendor_key};

/// One open item, or one vendor's missing files, open days or payouts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Blocker {
    pub kind: OpenKind,
    pub feed: String,
    /// `None` where it is of several, or of any.
    pub vendor: Option<String>,
    pub dates: Vec<NaiveDate>,
    pub review_id: Option<ReviewId>,
    pub message: String,
    /// How many open items it stands for, if more than one.
    #[serde(default = "Blocker::one", skip_serializing_if = "Blocker::is_one")]
    pub item_count: usize,
}

impl Blocker {
    fn one() -> usize {
        1
    }

    fn is_one(count: &usize) -> bool {
        *count == 1
    }

    /// Whether it puts a figure of these days, and perhaps of one vendor, in doubt.
    pub fn touches(&self, feed: &str, vendor: Option<&str>, is_its_day: impl Fn(&NaiveDate) -> bool) -> bool {
        let vendors = self.vendor.as_deref().zip(vendor);
        self.feed == feed
            && vendors.is_none_or(|(one, other)| vendor_key(one) == vendor_key(other))
            && self.dates.iter().any(is_its_day)
    }

    pub fn without_figures(&mut self) {
        self.message = format!("For {}, {}.", some_of(&self.dates), self.kind.words());
    }

    fn of_alike(items: &[&OpenItem]) -> Self {
        let first = items[0];
        let days = |item: &&OpenItem| item.places.iter().map(|place| place.day).chain([item.last_day]).collect_vec();
        let dates = items.iter().flat_map(days).sorted().dedup().collect_vec();
        let vendor = items.iter().map(|item| item.vendor.clone()).all_equal_value().unwrap_or_default();
        let whose = vendor.as_deref().unwrap_or(&first.feed);
        let message = match (first.kind, items.len()) {
            (_, 1) => first.sentence.clone(),
            (OpenKind::Absent, files) => {
                format!("Missing: {} of {whose}, for {}.", counted(files, "file"), some_of(&dates))
            }
            (OpenKind::Tie, count) => {
                let money = at_stake(items.iter().copied()).unwrap_or_default().grouped();
                format!("{} are not accounted for: {money} in all.", counted(count, "amount"))
            }
            (kind, _) => format!("{whose}, {}: {}.", some_of(&dates), kind.words()),
        };
        let review_id = first.review_id.filter(|_| first.kind == OpenKind::Review);
        Self { kind: first.kind, feed: first.feed.clone(), vendor, dates, review_id, message, item_count: items.len() }
    }
}

pub fn of<'a>(items: impl IntoIterator<Item = &'a OpenItem>) -> Vec<Blocker> {
    let alike = items.into_iter().into_group_map_by(|item| {
        let vendor = item.vendor.as_deref().map(vendor_key).filter(|_| item.kind != OpenKind::Tie);
        let goes_with_others =
            matches!(item.kind, OpenKind::Absent | OpenKind::Due | OpenKind::StillOpen | OpenKind::Tie);
        (&item.feed, item.kind, vendor, (!goes_with_others).then_some(&item.id))
    });
    alike.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)).map(|(_, items)| Blocker::of_alike(&items)).collect()
}

pub fn item_count(blockers: &[Blocker]) -> usize {
    blockers.iter().map(|blocker| blocker.item_count).sum()
}

/// The runs of `days` that lie in none of the `closed` ones, which are in order.
pub fn unclosed(
    days: RangeInclusive<NaiveDate>,
    closed: &[RangeInclusive<NaiveDate>],
) -> Vec<RangeInclusive<NaiveDate>> {
    let mut runs = Vec::new();
    let mut next = *days.start();
    for period in closed {
        runs.push(next..=(*period.start() - Days::new(1)).min(*days.end()));
        next = next.max(*period.end() + Days::new(1));
    }
    runs.push(next..=*days.end());
    runs.retain(|run| !run.is_empty());
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_days_are_cut_out() {
        let days = |runs: &[(u32, u32)]| {
            let day = |day| NaiveDate::from_ymd_opt(2026, 5, day).unwrap();
            runs.iter().map(|&(first, last)| day(first)..=day(last)).collect_vec()
        };
        for (closed, open) in [
            (&[][..], &[(5, 20)][..]),
            (&[(1, 10)], &[(11, 20)]),
            (&[(1, 2), (8, 9), (20, 25), (28, 30)], &[(5, 7), (10, 19)]),
            (&[(5, 12), (13, 20)], &[]),
        ] {
            assert_eq!(unclosed(days(&[(5, 20)]).remove(0), &days(closed)), days(open));
        }
    }
}
