//! A feed: the versioned contract for one kind of file.

pub mod calendar;
mod cell;
pub mod change;
mod column;
mod settings;
mod validate;

use calendar::Calendar;
pub use cell::{CellRef, RowTest, header_key};
use chrono::NaiveDate;
pub use column::{Column, ColumnRole, ColumnType, Source};
use serde::Deserialize;
pub use settings::{
    BlankKeys, Control, ControlKind, Delivery, FileSettings, Quoting, RepeatedKeys, ReviewSettings, SlotKind,
};
pub use validate::{FeedError, MAX_FEED_NAME_BYTES, is_reserved_column_name};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feed {
    pub name: String,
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
}

impl Feed {
    pub fn position_of(&self, role: ColumnRole) -> Option<usize> {
        self.columns.iter().position(|column| column.role == Some(role))
    }

    pub fn column_with(&self, role: ColumnRole) -> Option<&Column> {
        self.position_of(role).map(|index| &self.columns[index])
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.is_key())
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

    /// Every cell that a row test, a control or a `from_row` looks at.
    pub fn tested_cells(&self) -> impl Iterator<Item = &CellRef> {
        let filters = self.file.keep.iter().chain(&self.file.skip).map(|test| &test.from);
        let signs = self.columns.iter().filter_map(|column| column.sign.as_ref()).map(|test| &test.from);
        let controls = self.controls.iter().flat_map(|control| {
            [Some(&control.row.from), Some(&control.from), control.currency_from.as_ref()].into_iter().flatten()
        });
        let stated = self.columns.iter().flat_map(|column| match &column.source {
            Source::Row { row, from } => vec![&row.from, from],
            _ => Vec::new(),
        });
        filters.chain(signs).chain(controls).chain(stated)
    }
}
