//! A file's cells before there is a feed to say what they mean.

use std::collections::{HashMap, VecDeque};

use super::cut::container::Parts;
use super::cut::record::CellKind;
use super::cut::table::Table;
use super::formats::Format;
use super::problem::{Halt, Problem, ReadError};
use crate::Reason;
use crate::feed::{FileSettings, Quoting};
use crate::limits::{SAMPLE_HEAD_ROWS, SAMPLE_TAIL_ROWS};

#[derive(Debug, Default)]
pub struct Sample {
    pub rows: Vec<SampleRow>,
    /// False if rows from the middle, or other parts, were left out.
    pub is_whole: bool,
    pub is_backslashed: bool,
    /// The worksheet that was read, where the workbook has several.
    pub sheet: Option<String>,
    /// All that could have been read.
    pub sheets: Vec<String>,
}

#[derive(Debug)]
pub struct SampleRow {
    pub line: u64,
    /// Each cell's text, and whether a workbook holds it as a number or date, which no setting can misread.
    cells: Vec<(String, bool)>,
}

impl SampleRow {
    pub fn text(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |(text, _)| text)
    }

    pub fn is_typed(&self, index: usize) -> bool {
        self.cells.get(index).is_some_and(|(_, is_typed)| *is_typed)
    }

    /// The cells that are not blank, with their places.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        self.cells.iter().map(|(text, _)| text.as_str()).enumerate().filter(|(_, text)| !text.is_empty())
    }

    /// Enough of it for a person to know it again.
    pub fn shown(&self) -> String {
        self.filled().map(|(_, text)| text).collect::<Vec<_>>().join(" · ").chars().take(80).collect()
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }
}

/// The first part, cut in whichever way gives the most regular table.
pub fn sample(parts: &Parts, settings: &FileSettings) -> Result<Sample, ReadError> {
    let mut sample = most_regular(parts, settings).map_err(|halt| match halt {
        Halt::Io(error) => ReadError::Io(error),
        Halt::Problem(problem) => (*problem).into(),
        Halt::SeenEnough => {
            Problem::new(Reason::Empty, "The file has no rows. Choose one with a few rows of data.").into()
        }
    })?;
    sample.is_whole &= parts.all.len() == 1;
    let any_sheet = FileSettings { sheet: None, ..settings.clone() };
    let tables = Table::candidates(&parts.all[0], &any_sheet).unwrap_or_default();
    sample.sheets = tables.into_iter().filter_map(|table| table.cut.sheet).collect();
    Ok(sample)
}

fn most_regular(parts: &Parts, settings: &FileSettings) -> Result<Sample, Halt> {
    let backslashed = FileSettings { quoting: Quoting::Backslash, ..settings.clone() };
    let part = &parts.all[0];
    let mut tables = Table::candidates(part, settings)?;
    let has_choice = tables.len() > 1;
    if matches!(part.format, Format::Text(_)) && settings.format.is_none() {
        tables.extend(Table::candidates(part, &backslashed)?);
    }
    let mut best = None::<((usize, usize, bool), Sample)>;
    let mut first_fault = None;
    for table in tables {
        match cut(&table, has_choice) {
            Ok((score, sample)) if !sample.rows.is_empty() && best.as_ref().is_none_or(|(best, _)| score > *best) => {
                best = Some((score, sample))
            }
            Ok(_) => {}
            Err(fault) => drop(first_fault.get_or_insert(fault)),
        }
    }
    best.map(|(_, sample)| sample).ok_or(first_fault.unwrap_or(Halt::SeenEnough))
}

/// With a score: the rows that share a width of several cells, that width, and whether its quoting is in use.
fn cut(table: &Table<'_>, has_choice: bool) -> Result<((usize, usize, bool), Sample), Halt> {
    let is_backslashed = table.settings.quoting == Quoting::Backslash;
    let mut sample = Sample { is_whole: true, is_backslashed, ..Sample::default() };
    let mut tail = VecDeque::new();
    let mut widths = HashMap::<usize, usize>::new();
    let mut has_nulls = false;
    let mut has_quotes = false;
    table.for_each(&mut |record| {
        *widths.entry(record.width()).or_default() += usize::from(!record.stray_quote);
        let cells = (0..record.width()).map(|index| record.cell(index)).map(|cell| {
            let is_null = super::values::typed::is_null(cell, table.settings);
            has_nulls |= is_null && !cell.text.is_empty();
            has_quotes |= cell.text.starts_with('"');
            (
                if is_null { String::new() } else { cell.text.to_owned() },
                matches!(cell.kind, CellKind::Number | CellKind::Date),
            )
        });
        let row = SampleRow { line: record.line, cells: cells.collect() };
        if sample.rows.len() < SAMPLE_HEAD_ROWS {
            sample.rows.push(row);
            return Ok(());
        }
        tail.push_back(row);
        if tail.len() > SAMPLE_TAIL_ROWS {
            tail.pop_front();
            sample.is_whole = false;
        }
        Ok(())
    })?;
    sample.rows.extend(tail);
    sample.sheet = table.cut.sheet.clone().filter(|_| has_choice);
    let tabular = widths.into_iter().filter(|(width, _)| *width > 1 && !(is_backslashed && has_quotes));
    let (width, rows) = tabular.max_by_key(|&(width, rows)| (rows * width, width)).unwrap_or_default();
    Ok(((rows * width.min(4), width, is_backslashed == has_nulls), sample))
}
