//! A row that differs, held as its canonical text: a fraction of what typed values would take.

use std::borrow::Cow;

use itertools::Itertools;

use super::rows::{MoneyColumns, RowId};
use crate::codes::code;
use crate::{Amount, Column, ColumnRole, Value};

/// No cell can hold it.
const SEPARATOR: char = '\0';

#[derive(Clone, Debug)]
pub struct Line {
    pub id: RowId,
    pub(super) amount: Amount,
    text: Box<str>,
}

impl Line {
    pub fn of(columns: &[Column], id: RowId, values: &[Value<'_>]) -> Self {
        let mut text = String::with_capacity(16 * values.len());
        for value in values {
            value.write_canonical(&mut text);
            text.push(SEPARATOR);
        }
        Self { id, amount: MoneyColumns::of(columns).read(values).1, text: text.as_str().into() }
    }

    /// In canonical form. A null is blank.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator(SEPARATOR)
    }

    /// The places of the columns in which the two differ.
    pub fn differences(&self, other: &Self, columns: &[Column]) -> impl Iterator<Item = usize> {
        let differs = |(column, (one, other)): (&Column, (&str, &str))| {
            one != other && compared(column, one) != compared(column, other)
        };
        columns.iter().zip(self.cells().zip(other.cells())).positions(differs)
    }

    /// Roughly, in memory.
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + 2 * size_of::<Self>()
    }
}

code!(ChangeKind, "snake_case" { Added, Removed, Changed });

#[derive(Debug)]
pub struct Change {
    pub old: Option<Line>,
    pub new: Option<Line>,
    pub currency: String,
    /// What it does to that currency's total.
    pub difference: Amount,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        }
    }

    /// The new row, if there is one.
    pub fn rows(&self) -> impl Iterator<Item = &Line> {
        self.new.iter().chain(&self.old)
    }
}

/// Vendors and batches match whatever their case.
pub(super) fn compared<'a>(column: &Column, cell: &'a str) -> Cow<'a, str> {
    if matches!(column.role, Some(ColumnRole::Vendor | ColumnRole::Batch)) {
        cell.to_uppercase().into()
    } else {
        cell.into()
    }
}
