//! Values that hold for a whole part: constants, and those from its name or from a title or summary row.

use super::typed::{blank, extracted, is_null, typed};
use crate::feed::Source;
use crate::read::cut::layout::{Layout, Test};
use crate::read::cut::record::{Cell, CellKind, Record};
use crate::read::cut::table::Table;
use crate::read::problem::{Halt, Problem};
use crate::{Column, Feed, Reason, limits, quoted};

pub(in crate::read) struct Stated {
    /// For each column of the feed: at most one, or one for each section.
    cells: Vec<Vec<Found>>,
}

#[derive(Clone)]
struct Found {
    text: String,
    kind: CellKind,
    line: Option<u64>,
}

impl Found {
    fn cell(&self) -> Cell<'_> {
        Cell { text: self.text.trim(), kind: self.kind }
    }
}

pub(in crate::read) fn heads_sections(column: &Column) -> bool {
    matches!(column.source, Source::Row { sections: true, .. })
}

/// A `from_row` column's index, its row and its cell.
pub(in crate::read) type RowSource<'f> = (usize, Test<'f>, usize);

pub(in crate::read) fn row_sources<'f>(feed: &'f Feed, layout: &Layout) -> Vec<RowSource<'f>> {
    let source = |(index, column): (usize, &'f Column)| match &column.source {
        Source::Row { row, from, .. } => Some((index, layout.stated_test(row), layout.stated_index_of(from))),
        _ => None,
    };
    feed.columns.iter().enumerate().filter_map(source).collect()
}

impl Stated {
    /// A summary row may come last, so this looks ahead until it has them all.
    pub fn gather(feed: &Feed, table: &Table<'_>, layout: &Layout, filename: &str) -> Result<Self, Halt> {
        let text = |text: &str| Found { text: text.to_owned(), kind: CellKind::Text, line: None };
        let names = || table.part.name.as_deref().into_iter().chain([filename]);
        let given = feed.columns.iter().map(|column| match &column.source {
            Source::Constant(value) => Some(text(value)),
            Source::Filename(pattern) => names().find_map(|name| Some(text(pattern.captures(name)?.get(1)?.as_str()))),
            _ => None,
        });
        let mut stated = Self { cells: given.map(Vec::from_iter).collect() };
        let sources = row_sources(feed, layout);
        if !sources.is_empty() {
            table.for_each(&mut |record| {
                for (column, test, index) in &sources {
                    let found = &mut stated.cells[*column];
                    let is_wanted =
                        found.is_empty() || heads_sections(&feed.columns[*column]) && found.len() < limits::STATEMENTS;
                    if is_wanted && record.line != layout.header_line && test.matches(record) {
                        let Cell { text, kind } = record.cell(*index);
                        found.push(Found { text: text.to_owned(), kind, line: Some(record.line) });
                    }
                }
                let is_complete = sources
                    .iter()
                    .all(|(column, ..)| !stated.cells[*column].is_empty() && !heads_sections(&feed.columns[*column]));
                if is_complete { Err(Halt::SeenEnough) } else { Ok(()) }
            })?;
        }
        for (index, column) in feed.columns.iter().enumerate() {
            stated.check(feed, index, filename).map_err(|problem| problem.in_column(&column.name))?;
        }
        Ok(stated)
    }

    /// Once here, so that a bad value is not reported again for every row.
    fn check(&self, feed: &Feed, index: usize, filename: &str) -> Result<(), Problem> {
        let column = &feed.columns[index];
        for found in &self.cells[index] {
            let cell = extracted(column, found.cell(), &feed.file)?;
            let value = if is_null(cell, &feed.file) { blank(column) } else { typed(column, cell, &feed.file) };
            value.map_err(|problem| Problem { line: found.line, ..problem })?;
        }
        let message = match (self.cells[index].first(), &column.source) {
            (Some(_), _) => return Ok(()),
            _ if column.optional || column.is_key() => return Ok(()),
            (None, Source::Filename(pattern)) => format!(
                "The file name {} does not match `from_filename` ({pattern}). Send the file under its original name.",
                quoted(filename)
            ),
            (None, Source::Row { row, .. }) => format!(
                "There is no row where {row}, which `from_row` reads. The file may be cut short: send it again whole."
            ),
            (None, _) => return Ok(()),
        };
        Err(Problem::new(Reason::MissingColumn, message))
    }

    /// Each with its line.
    pub fn cells(&self, column: usize) -> Vec<(u64, Cell<'_>)> {
        self.cells[column].iter().map(|found| (found.line.unwrap_or(0), found.cell())).collect()
    }

    fn cell_above(&self, column: usize, line: u64) -> Cell<'_> {
        let all = &self.cells[column];
        let section = all.partition_point(|found| found.line <= Some(line)).saturating_sub(1);
        all.get(section).map_or(Cell::text(""), Found::cell)
    }

    /// A second such row with another value would put its rows under the first one's.
    pub fn contradiction(&self, feed: &Feed, sources: &[RowSource<'_>], record: &Record) -> Option<Problem> {
        let differs = |(column, test, index): &&RowSource<'_>| {
            test.matches(record) && record.cell(*index).text != self.cell_above(*column, record.line).text
        };
        let (column, _, index) = sources.iter().find(differs)?;
        let complaint = format!(
            "differs from {} in an earlier row that `from_row` reads, so the value is not clear. Set `sections = \
             true` there if each such row heads the rows below it, or narrow the row test",
            quoted(self.cell_above(*column, record.line).text)
        );
        Some(Problem::bad_value(record.cell(*index).text, complaint).in_column(&feed.columns[*column].name))
    }
}
