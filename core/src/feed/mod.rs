//! A feed: the versioned contract for one kind of file.

pub mod calendar;
mod cell;
pub mod change;
mod column;
pub mod revision;
mod setting_words;
mod settings;
pub mod tie;
mod validate;
pub mod weakening;

use std::collections::BTreeMap;

use crate::{Value, vendor_key};
use calendar::Calendar;
pub use calendar::Schedule;
pub(crate) use cell::has_words;
pub use cell::{CellRef, RowTest, header_key};
use chrono::NaiveDate;
pub use column::{Column, ColumnRole, ColumnType, Source};
use itertools::Itertools;
use serde::Deserialize;
pub use settings::{
    BlankKeys, Control, ControlKind, Cover, Delivery, DoubtKind, Edition, FileFormat, FileSettings, Pattern, Quoting,
    RepeatedKeys, ReviewSettings, SlotKind,
};
pub use validate::{FeedError, MAX_FEED_NAME_BYTES, is_reserved_column_name};

use crate::access::{Actor, Denied};
use crate::sensitive::ErasedCells;
use crate::value::number::DecimalMark;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    pub name: String,
    /// What pages call it.
    pub title: Option<String>,
    /// What they call its vendors and accounts.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// Only feeds of one group are added up.
    pub group: Option<String>,
    /// Only those who are given it by name see it.
    #[serde(default)]
    pub restricted: bool,
    pub columns: Vec<Column>,
    #[serde(default)]
    pub file: FileSettings,
    #[serde(default)]
    pub controls: Vec<Control>,
    #[serde(default)]
    pub delivery: Delivery,
    #[serde(default)]
    pub expect: Calendar,
    #[serde(default)]
    pub review: ReviewSettings,
    #[serde(default)]
    pub ties: Vec<tie::Tie>,
    /// A proposal's open questions. No feed has any.
    #[serde(default)]
    pub unanswered: Vec<String>,
    /// The place of the `booked` column, or of a statement's `booking_date`. It is a row's own date, unless it is blank.
    #[serde(skip)]
    pub booked: Option<usize>,
}

impl Feed {
    pub fn position_of(&self, role: ColumnRole) -> Option<usize> {
        self.columns.iter().position(|column| column.role == Some(role))
    }

    pub fn column_with(&self, role: ColumnRole) -> Option<&Column> {
        self.position_of(role).map(|index| &self.columns[index])
    }

    /// A figure that was read like the amount, once its currency is known.
    pub fn in_currency(&self, figure: crate::Amount, code: &str) -> crate::Amount {
        self.column_with(ColumnRole::Amount).map_or(figure, |amount| amount.in_currency(figure, code))
    }

    pub fn is_in_group(&self, group: &str) -> bool {
        self.group.as_deref().is_some_and(|own| vendor_key(own.trim()) == vendor_key(group.trim()))
    }

    /// Whether its files bring the rows of earlier days. Loads from before it had the role go by their `date`.
    pub fn is_booked(&self) -> bool {
        self.column_with(ColumnRole::Booked)
            .is_some_and(|column| self.file.bank_format().is_none() || !column.reads("booking_date"))
    }

    /// A row's own date, where that is not left to its `date`. `values` are in the feed's order.
    #[inline]
    pub fn booked_date(booked: Option<usize>, values: &[Value<'_>]) -> Option<NaiveDate> {
        match values[booked?] {
            Value::Date(date) => Some(date),
            Value::Timestamp { at, .. } => Some(at.date()),
            _ => None,
        }
    }

    pub fn admit_approver(&self, actor: &Actor) -> Result<(), Denied> {
        let roles = self.review.approving_roles();
        actor
            .is_among(&roles)
            .then_some(())
            .ok_or_else(|| Denied::NoApprover(self.name.clone(), roles.iter().join(" or ")))
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.is_key())
    }

    /// In increments, nothing else tells a repeated row from a real one.
    pub fn may_waive_its_key(&self) -> bool {
        self.keys().next().is_some() && self.delivery.pattern != Pattern::Increments
    }

    /// Whether a row is the same row under another date, or with other values.
    pub fn knows_rows_by_key(&self) -> bool {
        self.delivery.overlap().is_some() && self.keys().next().is_some()
    }

    /// The vendor of every file, where files do not name their own.
    pub fn fixed_vendor(&self) -> Option<&str> {
        match self.column_with(ColumnRole::Vendor).map(|column| &column.source) {
            None => Some(&self.name),
            Some(Source::Constant(vendor)) => Some(vendor.trim()),
            Some(_) => None,
        }
    }

    pub fn business_date(&self, execution_date: NaiveDate) -> NaiveDate {
        self.expect.business_date(execution_date, self.delivery.lag_days)
    }

    /// Every cell that it reads or tests.
    pub fn cells(&self) -> impl Iterator<Item = CellRef> {
        self.columns.iter().flat_map(Column::cells).chain(self.tested_cells().cloned())
    }

    /// Every cell that a row test, a control or a `from_row` looks at.
    pub fn tested_cells(&self) -> impl Iterator<Item = &CellRef> {
        let tests = self.signs().chain(self.row_tests()).flat_map(RowTest::chain).map(|test| &test.from);
        let controls = self
            .controls
            .iter()
            .flat_map(|control| [&control.from].into_iter().chain(&control.less).chain(&control.currency_from));
        tests.chain(controls).chain(self.row_sources().map(|(_, from)| from))
    }

    pub fn signs(&self) -> impl Iterator<Item = &RowTest> {
        self.columns.iter().filter_map(|column| column.sign.as_ref())
    }

    /// Those that say which rows are data.
    fn row_tests(&self) -> impl Iterator<Item = &RowTest> {
        self.file.keep.iter().chain(&self.file.skip).chain(self.stated_rows())
    }

    /// Control rows, and those that a `from_row` reads.
    pub fn stated_rows(&self) -> impl Iterator<Item = &RowTest> {
        self.controls.iter().map(|control| &control.row).chain(self.row_sources().map(|(row, _)| row))
    }

    fn row_sources(&self) -> impl Iterator<Item = (&RowTest, &CellRef)> {
        self.columns.iter().filter_map(|column| match &column.source {
            Source::Row { row, from, .. } => Some((row, from)),
            _ => None,
        })
    }

    pub fn reads_filename(&self) -> bool {
        self.columns.iter().any(|column| matches!(column.source, Source::Filename(_)))
    }

    /// It reads what a person typed into a form: a CSV of the feed's own columns, with figures and dates as they are
    /// stored.
    pub fn for_adjustments(&self) -> Self {
        let typed = |column: &Column| {
            let role = column.lasting_role();
            let source = match &column.source {
                Source::Constant(value) => Source::Constant(value.clone()),
                _ => Source::Default,
            };
            Column {
                role,
                source,
                extract: None,
                formats: Vec::new(),
                sign: None,
                implied_decimals: 0,
                is_in_minor_units: false,
                timezone: None,
                optional: role.is_none(),
                ..column.clone()
            }
        };
        let file = FileSettings {
            delimiter: Some(b','),
            decimal_mark: Some(DecimalMark::Point),
            null: Vec::new(),
            detect_totals: false,
            edition: self.file.edition,
            has_passed: self.file.has_passed,
            not_cards: self
                .columns
                .iter()
                .filter(|column| self.is_no_card(column))
                .map(|column| CellRef::Headers(vec![column.name.clone()]))
                .collect(),
            ..FileSettings::default()
        };
        let delivery = Delivery {
            slot: self.delivery.slot,
            split: true,
            vendors: self.delivery.vendors.clone(),
            ..Delivery::default()
        };
        Self { columns: self.columns.iter().map(typed).collect(), file, controls: Vec::new(), delivery, ..self.clone() }
    }

    /// Whether `not_cards` names the cell that it reads.
    pub fn is_no_card(&self, column: &Column) -> bool {
        column.cells().iter().any(|cell| match cell {
            CellRef::Headers(headers) => headers.iter().any(|header| self.file.has_no_cards_in(cell, header)),
            _ => self.file.has_no_cards_in(cell, ""),
        })
    }

    pub fn with_erased(&self, erased: ErasedCells) -> Self {
        Self { file: FileSettings { erased, ..self.file.clone() }, ..self.clone() }
    }

    /// Whether a load may have rows of other dates than its own.
    pub fn has_loads_of_several_days(&self) -> bool {
        self.booked.is_some() || self.delivery.slot == SlotKind::Batch
    }

    pub fn has_balances(&self) -> bool {
        self.file.bank_format().is_some()
            || self.position_of(ColumnRole::Balance).is_some()
            || self.controls.iter().any(|control| control.check.is_balance())
    }

    pub fn trusts(&self, kind: DoubtKind) -> bool {
        self.file.trust.contains(&kind) || (kind == DoubtKind::SumRow && !self.file.detect_totals)
    }

    /// For bytes that passed under `edition`: it reads them as they were read then, and suspects no totals row.
    pub fn as_it_read(&self, edition: Edition) -> Self {
        Self {
            file: FileSettings { edition, has_passed: true, detect_totals: false, ..self.file.clone() },
            ..self.clone()
        }
    }
}
