//! `[[ties]]`: the other feed in which each slot's total should stand as one row.

use serde::Deserialize;

use super::{CellRef, Column, ColumnRole, Feed, RowTest, header_key};
use crate::{limits, listed, quoted};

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
}

impl Tie {
    pub fn usual_days() -> u16 {
        5
    }

    /// Than it did as `before`. Tests that take a row away count too, since that row is then missed by nobody.
    pub fn may_accept_more(&self, before: &Self) -> bool {
        let terms = |tie: &Self| format!("{:?}", (&tie.to, &tie.rows, &tie.reference, tie.negate));
        self.within_days > before.within_days || terms(self) != terms(before)
    }

    pub fn tests(&self) -> impl Iterator<Item = &RowTest> {
        self.rows.iter().flat_map(RowTest::chain)
    }

    pub fn cells(&self) -> impl Iterator<Item = &CellRef> {
        self.reference.iter().chain(self.tests().map(|test| &test.from))
    }

    /// Why it cannot lead from `own` to `other`, if it cannot.
    pub fn check(&self, own: &Feed, other: &Feed) -> Result<(), String> {
        let has_currency = |feed: &Feed| feed.position_of(ColumnRole::Currency).is_some();
        if has_currency(own) != has_currency(other) {
            let lacking = if has_currency(own) { other } else { own };
            return Err(format!(
                "The tie `{}` could never match, because {} has no currency. Give it a column such as \
                 {{ name = \"currency\", role = \"currency\", value = \"EUR\" }}, with its own code. Files that \
                 count already keep none: send them again, and have that correction approved.",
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
