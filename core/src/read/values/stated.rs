//! Values that hold for a whole part: constants, and those from its name or from a title or summary row.

use super::typed::{blank, extracted, is_null, typed};
use crate::feed::Source;
use crate::read::cut::layout::{Layout, Test};
use crate::read::cut::record::{Cell, CellKind, Record};
use crate::read::cut::table::Table;
use crate::read::problem::{Halt, Problem};
use crate::{Column, Feed, Reason, quoted};

pub(in crate::read) struct Stated {
    /// One for each column of the feed.
    cells: Vec<Option<Found>>,
}

#[derive(Clone)]
struct Found {
    text: String,
    kind: CellKind,
    line: Option<u64>,
}

/// A `from_row` column's index, its row and its cell.
pub(in crate::read) type RowSource<'f> = (usize, Test<'f>, usize);

pub(in crate::read) fn row_sources<'f>(feed: &'f Feed, layout: &Layout) -> Vec<RowSource<'f>> {
    let source = |(index, column): (usize, &'f Column)| match &column.source {
        Source::Row { row, from } => Some((index, layout.stated_test(row), layout.stated_index_of(from))),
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
        let mut stated = Self { cells: given.collect() };
        let sources = row_sources(feed, layout);
        if !sources.is_empty() {
            table.for_each(&mut |record| {
                for (column, test, index) in &sources {
                    if record.line != layout.header_line && test.matches(record) {
                        let Cell { text, kind } = record.cell(*index);
                        stated.cells[*column].get_or_insert(Found {
                            text: text.to_owned(),
                            kind,
                            line: Some(record.line),
                        });
                    }
                }
                let is_complete = sources.iter().all(|(column, ..)| stated.cells[*column].is_some());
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
        let message = match (&self.cells[index], &column.source) {
            (Some(found), _) => {
                let cell = extracted(column, self.cell(index), &feed.file)?;
                let value = if is_null(cell, &feed.file) { blank(column) } else { typed(column, cell, &feed.file) };
                return value.map(drop).map_err(|problem| Problem { line: found.line, ..problem });
            }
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

    pub fn cell(&self, column: usize) -> Cell<'_> {
        self.cells[column].as_ref().map_or(Cell::text(""), |found| Cell { text: found.text.trim(), kind: found.kind })
    }

    /// A second such row with another value would put its rows under the first one's.
    pub fn contradiction(&self, feed: &Feed, sources: &[RowSource<'_>], record: &Record) -> Option<Problem> {
        let differs = |(column, test, index): &&RowSource<'_>| {
            test.matches(record) && record.cell(*index).text != self.cell(*column).text
        };
        let (column, _, index) = sources.iter().find(differs)?;
        let complaint = format!(
            "differs from {} in an earlier row that `from_row` reads, so the value is not clear. \
             Send each section as a file of its own, or narrow the row test",
            quoted(self.cell(*column).text)
        );
        Some(Problem::bad_value(record.cell(*index).text, complaint).in_column(&feed.columns[*column].name))
    }
}
