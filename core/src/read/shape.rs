//! What a file had besides its rows.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::balances::{Ended, StatedBalance};
use super::doubt::Doubt;
use super::markers::MarkerColumn;
use super::row::At;
use super::skipped::Skipped;
use crate::Balances;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The first part's.
    pub headers: Vec<String>,
    /// Left out by `keep` and `skip`.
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
}
