//! `[[ties]]`: the other feed in which each payout should stand as one row.

use chrono::{Datelike, NaiveDate, Weekday};
use itertools::Itertools;
use serde::Deserialize;

use super::{CellRef, Column, ColumnRole, Feed, RowTest, header_key};
use crate::assure::tie::Fee;
use crate::codes::code;
use crate::{limits, listed, quoted};

code!(PayoutUnit, "kebab-case" { Slot, Week, HalfMonth, Month, Row });

impl PayoutUnit {
    /// Of the payout that has a row of this day.
    pub fn last_day(self, day: NaiveDate) -> NaiveDate {
        let of_month = |number: u8| day.with_day(number.into()).unwrap_or(day);
        match self {
            Self::Slot | Self::Row => day,
            Self::Week => day.week(Weekday::Mon).last_day(),
            Self::HalfMonth if day.day() <= 15 => of_month(15),
            Self::HalfMonth | Self::Month => of_month(day.num_days_in_month()),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tie {
    pub name: String,
    pub to: String,
    /// Tests on the other feed's columns, all of which a candidate passes.
    #[serde(default)]
    pub rows: Vec<RowTest>,
    /// The other feed's column that may hold the slot's batch.
    pub reference: Option<CellRef>,
    #[serde(default = "Tie::usual_days")]
    pub within_days: u16,
    #[serde(default)]
    pub negate: bool,
    #[serde(default = "Tie::usual_unit")]
    pub each: PayoutUnit,
    /// With `each = "row"`: tests on its own feed's columns, all of which a payout passes.
    #[serde(default)]
    pub payouts: Vec<RowTest>,
    #[serde(default)]
    pub fees: Vec<Fee>,
}

impl Tie {
    pub fn usual_days() -> u16 {
        5
    }

    fn usual_unit() -> PayoutUnit {
        PayoutUnit::Slot
    }

    /// Than it did as `before`. Tests that take a row away count too, since that row is then missed by nobody.
    pub fn may_accept_more(&self, before: &Self) -> bool {
        let terms =
            |tie: &Self| format!("{:?}", (&tie.to, &tie.rows, &tie.reference, tie.negate, tie.each, &tie.payouts));
        self.within_days > before.within_days || terms(self) != terms(before)
    }

    pub fn fee_in(&self, currency: &str) -> Option<&Fee> {
        self.fees.iter().find(|fee| fee.currency() == currency)
    }

    pub fn payout_tests(&self) -> impl Iterator<Item = &RowTest> {
        self.payouts.iter().flat_map(RowTest::chain)
    }

    /// What can be told from its own feed alone.
    pub(super) fn check_terms(&self, own: &Feed) -> Result<(), String> {
        let name = &self.name;
        if (self.each == PayoutUnit::Row) == self.payouts.is_empty() {
            return Err(format!("in the tie `{name}`, `each = \"row\"` and `payouts` go together"));
        }
        if self.reference.is_some() && !matches!(self.each, PayoutUnit::Slot | PayoutUnit::Row) {
            return Err(format!("a {} has no batch to name, so leave `reference` out of the tie `{name}`", self.each));
        }
        self.rows.iter().chain(&self.payouts).try_for_each(|test| test.check(false))?;
        if let Some(test) = self.payout_tests().find(|test| column_of(own, &test.from).is_none()) {
            return Err(format!("`payouts` of the tie `{name}` reads {}, which is no column of this feed", test.from));
        }
        if !self.fees.iter().map(Fee::currency).all_unique() {
            return Err(format!("the tie `{name}` has two fees in one currency; give `fixed` and `percent` in one"));
        }
        self.fees.iter().try_for_each(|fee| fee.check(own.position_of(ColumnRole::Currency).is_some()))
    }

    pub fn tests(&self) -> impl Iterator<Item = &RowTest> {
        self.rows.iter().flat_map(RowTest::chain)
    }

    pub fn cells(&self) -> impl Iterator<Item = &CellRef> {
        self.reference.iter().chain(self.tests().map(|test| &test.from))
    }

    /// Why it cannot lead from `own` to `other`, if it cannot.
    pub fn check(&self, own: &Feed, other: &Feed) -> Result<(), String> {
        if let Some(group) = own.group.as_ref().filter(|group| other.is_in_group(group)) {
            return Err(format!(
                "{} is tied to {}, so they hold the same money, and cannot both be in the group {}. Take one out.",
                own.name,
                other.name,
                quoted(group)
            ));
        }
        let has_currency = |feed: &Feed| feed.position_of(ColumnRole::Currency).is_some();
        if has_currency(own) != has_currency(other) {
            let lacking = if has_currency(own) { other } else { own };
            return Err(format!(
                "The tie `{}` could never match, because {} has no currency. Give it a column such as {{ name = \
                 \"currency\", role = \"currency\", value = \"EUR\" }}, with its own code. Files that count already \
                 keep none: send them again, and have that correction approved.",
                self.name, lacking.name
            ));
        }
        match self.cells().find(|cell| column_of(other, cell).is_none()) {
            Some(cell) => Err(format!(
                "The tie `{}` of {} reads {cell}, which is no column of {}. Its columns are {}.",
                self.name,
                own.name,
                other.name,
                listed(other.columns.iter().map(|column| &column.name))
            )),
            None => Ok(()),
        }
    }
}

/// A tie reads stored rows, so it names the feed's columns and not the file's headers.
pub fn column_of<'a>(feed: &'a Feed, cell: &CellRef) -> Option<&'a Column> {
    let CellRef::Headers(names) = cell else { return None };
    names.iter().find_map(|name| {
        feed.column(name).or_else(|| feed.columns.iter().find(|column| header_key(&column.name) == header_key(name)))
    })
}

/// Refuses a version of a feed whose ties lead nowhere, or that takes away what another feed's tie reads.
pub fn check_ends<'a>(new: &'a Feed, known: impl Iterator<Item = &'a Feed>) -> Result<(), String> {
    let all: Vec<&Feed> = known.filter(|known| known.name != new.name).chain([new]).collect();
    let ties = || all.iter().flat_map(|own| own.ties.iter().map(move |tie| (own, tie)));
    for (own, tie) in ties() {
        let Some(other) = all.iter().find(|other| other.name == tie.to) else {
            return Err(format!(
                "The tie `{}` leads to {}, and there is no such feed. Apply that one first, or mend `to`.",
                tie.name,
                quoted(&tie.to)
            ));
        };
        if ties().filter(|(_, rival)| rival.to == tie.to).count() > limits::TIES {
            return Err(format!("At most {} ties may lead to {}.", limits::TIES, tie.to));
        }
        tie.check(own, other)?;
    }
    Ok(())
}
