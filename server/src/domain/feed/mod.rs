//! A feed: the versioned contract for one kind of file.

mod cell;
pub mod change;
mod column;
mod settings;
mod validate;

use chrono::NaiveDate;
use serde::Deserialize;

pub use cell::{CellRef, RowTest, header_key};
pub use column::{Column, ColumnRole, ColumnType, Source};
pub use settings::{
    BlankKeys, Control, ControlKind, Delivery, FileSettings, Quoting, RepeatedKeys, ReviewSettings, SlotKind,
};
pub use validate::{MAX_FEED_NAME_BYTES, is_reserved_column_name};

use super::calendar::Calendar;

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

#[derive(Debug, thiserror::Error)]
pub enum FeedError {
    #[error("The feed file is not valid. {}", .0.to_string().trim_end())]
    Toml(#[from] toml::de::Error),
    #[error("The feed file is not valid: {0}.")]
    Rule(String),
}

impl Feed {
    pub fn parse(toml: &str) -> Result<Self, FeedError> {
        let feed: Self = toml::from_str(toml)?;
        validate::validate(&feed).map_err(FeedError::Rule)?;
        Ok(feed)
    }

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
