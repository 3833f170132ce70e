//! `OVERLAPS`: a month's statement has come on top of the daily ones.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::{Balances, Feed, LoadId, SlotId};

pub const TITLE: &str = "It overlaps another statement";

#[derive(Default)]
pub struct Facts {
    /// A statement that shares a booking date with it, and rows or no end.
    pub other: Option<(OtherLoad, Shared)>,
}

pub struct Shared {
    pub date: NaiveDate,
    pub has_rows: bool,
}

/// A counted or pending load of the vendor, or another of the same file.
pub struct Statement {
    pub id: LoadId,
    pub slot: SlotId,
    pub date: NaiveDate,
    pub row_dates: BTreeSet<NaiveDate>,
    pub balances: Option<Balances>,
}

pub fn applies(feed: &Feed) -> bool {
    feed.has_balances() && feed.has_loads_of_several_days()
}

impl Statement {
    pub fn may_share_a_date(&self, other: &Self) -> bool {
        self.slot != other.slot && !self.row_dates.is_disjoint(&other.row_dates)
    }

    /// Whether their balances leave room for both. An entry that was booked late bears the date of an older
    /// statement, so it is enough that this one joins its nearest neighbour on that side, among `all`.
    pub fn can_stand_beside(&self, other: &Self, all: &[Self]) -> bool {
        let joins = |earlier: &Self, later: &Self| {
            earlier
                .balances
                .as_ref()
                .zip(later.balances.as_ref())
                .is_none_or(|(earlier, later)| earlier.closing == later.opening)
        };
        let side = other.date.cmp(&self.date);
        let on_that_side = || all.iter().filter(|near| near.date.cmp(&self.date) == side && side.is_ne());
        let nearest = on_that_side().map(|near| near.date).min_by_key(|date| (*date - self.date).abs());
        joins(self, other)
            || joins(other, self)
            || on_that_side().any(|near| {
                Some(near.date) == nearest && if side.is_lt() { joins(near, self) } else { joins(self, near) }
            })
    }
}

pub fn raise(_: &Candidate<'_>, facts: &Facts) -> Raised {
    let (other, Shared { date, has_rows }) = facts.other.as_ref()?;
    let sign = if *has_rows { "some are the same" } else { "neither opens where the other closes" };
    let message = format!(
        "Like {}, it has entries booked on {date}, and {sign}. If both count, that money counts twice. Its approval \
         supersedes the statements whose entries it has.",
        other.name
    );
    Some((Some(other.id), message))
}
