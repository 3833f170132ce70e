//! What a file had besides its rows.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::checks::cards::CardColumn;
use super::checks::markers::MarkerColumn;
use super::checks::skipped::Skipped;
use super::cut::record::Page;
use super::doubt::Doubt;
use super::row::At;
use crate::feed::ControlKind;
use crate::{Amount, Balances};

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// Rows that look like a total. They are refused, unless a stated total proves them data.
    pub(super) totals_rows: Vec<super::Problem>,
    /// The first part's.
    pub headers: Vec<String>,
    /// Skipped by `keep` and `skip`.
    pub skipped_rows: u64,
    pub skipped: Skipped,
    pub notices: Vec<String>,
    /// Rows that people had left out of earlier files.
    pub omitted: Vec<At>,
    /// Those that need no history.
    pub doubts: Vec<Doubt>,
    pub markers: Vec<MarkerColumn>,
    /// The parts and lines of rows whose words suggest a total.
    pub(super) labelled_sums: Vec<(usize, u64)>,
    pub(super) has_stated_total: bool,
    pub(super) stated_balances: Vec<StatedBalance>,
    pub(super) statements: Vec<Ended>,
    /// Of a file without rows.
    pub idle_balances: Option<Balances>,
    /// The vendors and dates of rows that have a problem, as far as those can be read.
    pub(super) damaged_days: BTreeSet<(String, NaiveDate)>,
    pub(super) is_read_to_its_end: bool,
    pub(super) cards: Vec<CardColumn>,
}

/// A statement or a page, with what the feed makes of its cells.
#[derive(Clone, Debug)]
pub(crate) struct Ended {
    pub part: usize,
    pub vendor: String,
    pub date: NaiveDate,
    pub batch: Option<String>,
    pub currency: String,
    pub page: Page,
}

#[derive(Clone, Debug)]
pub(crate) struct StatedBalance {
    pub kind: ControlKind,
    pub part: usize,
    pub line: u64,
    pub figure: Amount,
    /// By `currency_from`.
    pub currency: Option<String>,
    /// What stands under the vendor's and the currency's headers, which may be the row's label or anything else.
    pub under_vendor: Option<String>,
    pub under_currency: Option<String>,
}
