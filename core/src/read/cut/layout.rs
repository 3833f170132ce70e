//! Where a feed's columns stand in one table.

use itertools::Itertools;

use super::record::Record;
use crate::feed::{CellRef, Edition, RowTest, Source, header_key};
use crate::{Column, ColumnType, Feed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Place {
    /// A key or an optional column that the file lacks.
    Absent,
    /// A constant, or a value from the file's name or from a row that is not data.
    Elsewhere,
    Cell(usize),
    DebitCredit {
        debit: usize,
        credit: usize,
        debit_signed: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub(in crate::read) struct Layout {
    /// 0 where there is no header.
    pub header_line: u64,
    pub headers: Vec<String>,
    header_keys: Vec<String>,
    /// Cells in the header, or in a headerless file's first row.
    pub width: usize,
    /// Cells beyond this have no name and no column, so they must be blank.
    pub explained_width: usize,
    /// One for each column of the feed.
    pub places: Vec<Place>,
    /// The declared positions of the keys that the file lacks.
    dropped_positions: Vec<usize>,
}

/// What a row lacks to be the header.
#[derive(Debug, Default)]
pub(in crate::read) struct Shortfall {
    pub found: usize,
    /// With the column that needs it, if it is not a row test that does.
    pub missing: Vec<(CellRef, Option<String>)>,
}

fn place(column: &Column, indexes: &[usize]) -> Place {
    match (&column.source, indexes) {
        (Source::Constant(_) | Source::Filename(_) | Source::Row { .. }, _) => Place::Elsewhere,
        (&Source::DebitCredit { debit_signed, .. }, &[debit, credit]) => {
            Place::DebitCredit { debit, credit, debit_signed }
        }
        (Source::Default | Source::Cell(_), &[index]) => Place::Cell(index),
        _ => Place::Absent,
    }
}

impl Layout {
    /// The layout if `record` is the header.
    pub fn under_header(feed: &Feed, record: &Record) -> Result<Self, Shortfall> {
        let mut layout = Self {
            header_line: record.line,
            headers: record.texts().map(str::to_owned).collect(),
            header_keys: record.texts().map(header_key).collect(),
            width: record.width(),
            explained_width: record.filled_width(),
            ..Self::default()
        };
        let mut shortfall = Shortfall::default();
        let is_wary = feed.file.edition >= Edition::THIRD;
        if is_wary {
            layout.make_up_for_lost_keys(feed, &mut shortfall);
        }
        for column in &feed.columns {
            let cells = column.cells();
            // Text may run on in cells that have no header.
            let may_overhang = is_wary && column.optional && column.kind == ColumnType::Text;
            let index_of =
                |cell: &CellRef| layout.index_of(cell).filter(|&index| may_overhang || index < record.width());
            let indexes: Vec<usize> = cells.iter().filter_map(index_of).collect();
            // Half of a debit and credit pair is never a column that is merely absent.
            if !(column.optional || column.is_key()) || !indexes.is_empty() {
                let missing = cells.iter().filter(|cell| index_of(cell).is_none());
                shortfall.missing.extend(missing.map(|cell| (cell.clone(), Some(column.name.clone()))));
            }
            shortfall.found += indexes.len();
            layout.explained_width = indexes.iter().map(|index| index + 1).fold(layout.explained_width, usize::max);
            layout.width = layout.width.max(layout.explained_width);
            layout.places.push(place(column, &indexes));
        }
        for cell in feed.tested_cells().filter(|cell| layout.index_of(cell).is_none()) {
            if !shortfall.missing.iter().any(|(missing, _)| missing == cell) {
                shortfall.missing.push((cell.clone(), None));
            }
        }
        // A marker may stand in a column that has no header.
        for test in feed.signs().chain(&feed.file.keep).flat_map(RowTest::chain) {
            if let (CellRef::Position(_), Some(position)) = (&test.from, layout.index_of(&test.from)) {
                layout.explained_width = layout.explained_width.max(position + 1);
                layout.width = layout.width.max(position + 1);
            }
        }
        if shortfall.missing.is_empty() { Ok(layout) } else { Err(shortfall) }
    }

    /// Cells after a key move up when it goes. Where it cannot be told which have moved, the key is a missing column.
    fn make_up_for_lost_keys(&mut self, feed: &Feed, shortfall: &mut Shortfall) {
        let tested = feed.signs().chain(&feed.file.keep).flat_map(RowTest::chain).map(|test| test.from.clone());
        let mut cells = feed.columns.iter().flat_map(Column::cells).chain(tested);
        let is_lost =
            |column: &Column| column.is_key() && column.cells().iter().any(|cell| self.index_of(cell).is_none());
        if !feed.columns.iter().any(is_lost) || !cells.any(|cell| matches!(cell, CellRef::Position(1..))) {
            return;
        }
        let declared = declared_positions(feed);
        let (lost, dropped): (Vec<&Column>, Vec<&Vec<usize>>) =
            feed.columns.iter().zip(&declared).filter(|(column, _)| is_lost(column)).unzip();
        let dropped: Vec<usize> = dropped.into_iter().flatten().copied().collect();
        if declared.iter().flatten().copied().sorted().dedup().eq(0..self.width + dropped.len()) {
            self.dropped_positions = dropped;
        } else {
            shortfall
                .missing
                .extend(lost.iter().flat_map(|key| key.cells().into_iter().map(|cell| (cell, Some(key.name.clone())))));
        }
    }

    /// The layout of a headerless file whose rows are like `first`, or how many cells the feed expects.
    pub fn by_position(feed: &Feed, first: Option<&Record>) -> Result<Self, usize> {
        let declared = declared_positions(feed);
        let width_of = |chosen: &dyn Fn(&Column) -> bool| {
            let columns = feed.columns.iter().zip(&declared).filter(|(column, _)| chosen(column));
            columns.flat_map(|(_, positions)| positions).max().map_or(0, |last| last + 1)
        };
        let full = width_of(&|_| true);
        let required = width_of(&|column| !column.optional);
        let keys = feed.columns.iter().zip(&declared).filter(|(column, _)| column.is_key());
        let keys: Vec<usize> = keys.flat_map(|(_, positions)| positions).copied().collect();
        let width = first.map_or(full, Record::width);
        // A feed that gives every position may leave cells unread; one that relies on order may not.
        let relies_on_order = feed.columns.iter().any(|column| matches!(column.source, Source::Default));
        let has_surplus = relies_on_order && first.is_some_and(|record| record.filled_width() > full);
        let dropped_positions =
            match (width >= required && !has_surplus, !keys.is_empty() && width + keys.len() == full) {
                (true, false) => Vec::new(),
                (false, true) => keys,
                // Neither fits, or both do and it cannot be told which columns are gone.
                _ => return Err(full),
            };
        let explained_width = if relies_on_order { width.min(full) } else { width };
        let mut layout = Self { width, explained_width, dropped_positions, ..Self::default() };
        for (column, positions) in feed.columns.iter().zip(declared) {
            let indexes = positions.into_iter().filter_map(|position| layout.index_of(&CellRef::Position(position)));
            layout.places.push(place(column, &indexes.filter(|&index| index < width).collect::<Vec<_>>()));
        }
        Ok(layout)
    }

    /// Where a cell stands in a data row.
    pub fn index_of(&self, cell: &CellRef) -> Option<usize> {
        match cell {
            // Under a header, a first cell stays first.
            CellRef::Position(0) if self.header_line > 0 => Some(0),
            CellRef::Position(position) if self.dropped_positions.contains(position) => None,
            CellRef::Position(position) => {
                Some(position - self.dropped_positions.iter().filter(|&dropped| dropped < position).count())
            }
            CellRef::Span(..) => self.headers.iter().position(|header| *header == cell.to_string()),
            CellRef::Headers(headers) => headers.iter().find_map(|header| {
                let wanted = header_key(header);
                self.header_keys.iter().position(|key| *key == wanted)
            }),
        }
    }

    /// Where a cell stands in a control or summary row, which a lost key does not move.
    pub fn stated_index_of(&self, cell: &CellRef) -> usize {
        match cell {
            CellRef::Position(position) => *position,
            CellRef::Headers(_) | CellRef::Span(..) => self.index_of(cell).unwrap_or(usize::MAX),
        }
    }

    /// Another cell whose header reads the same as this one's.
    pub fn twin_of(&self, index: usize) -> Option<usize> {
        (0..self.header_keys.len()).find(|&other| other != index && self.header_keys[other] == self.header_keys[index])
    }

    pub fn is_header_again(&self, record: &Record) -> bool {
        let named = self.header_keys.iter().enumerate().filter(|(_, key)| !key.is_empty());
        self.header_line > 0 && named.into_iter().all(|(index, key)| header_key(record.cell(index).text) == *key)
    }

    pub fn data_test<'f>(&self, test: &'f RowTest) -> Test<'f> {
        self.test_by(test, &|cell| self.index_of(cell).unwrap_or(usize::MAX))
    }

    pub fn stated_test<'f>(&self, test: &'f RowTest) -> Test<'f> {
        self.test_by(test, &|cell| self.stated_index_of(cell))
    }

    fn test_by<'f>(&self, test: &'f RowTest, index_of: &dyn Fn(&CellRef) -> usize) -> Test<'f> {
        let below_line = if matches!(test.from, CellRef::Headers(_)) { self.header_line } else { 0 };
        let and = test.and.as_ref().map(|further| Box::new(self.test_by(further, index_of)));
        Test { test, index: index_of(&test.from), below_line, and }
    }
}

fn declared_positions(feed: &Feed) -> Vec<Vec<usize>> {
    let mut next = 0;
    let mut position_of = |cell: CellRef| {
        let position = if let CellRef::Position(position) = cell { position } else { next };
        next = position + 1;
        position
    };
    feed.columns.iter().map(|column| column.cells().into_iter().map(&mut position_of).collect()).collect()
}

/// A row test with its cell found.
#[derive(Clone, Debug)]
pub(in crate::read) struct Test<'f> {
    pub test: &'f RowTest,
    index: usize,
    /// A header's name means nothing in the title rows above it.
    below_line: u64,
    and: Option<Box<Self>>,
}

impl Test<'_> {
    pub fn matches(&self, record: &Record) -> bool {
        record.line > self.below_line
            && self.test.matches(self.text(record))
            && self.and.as_ref().is_none_or(|further| further.matches(record))
    }

    pub fn text<'r>(&self, record: &'r Record) -> &'r str {
        record.cell(self.index).text
    }
}

/// Tells data from the rows that the feed explains otherwise.
#[derive(Debug)]
pub(in crate::read) struct RowFilter<'f> {
    keep: Vec<Test<'f>>,
    skip: Vec<Test<'f>>,
    stated: Vec<Test<'f>>,
}

impl<'f> RowFilter<'f> {
    pub fn new(feed: &'f Feed, layout: &Layout) -> Self {
        Self {
            keep: feed.file.keep.iter().map(|test| layout.data_test(test)).collect(),
            skip: feed.file.skip.iter().map(|test| layout.data_test(test)).collect(),
            stated: feed.stated_rows().map(|test| layout.stated_test(test)).collect(),
        }
    }

    /// A control row, or one that a `from_row` reads.
    pub fn is_stated(&self, record: &Record) -> bool {
        self.stated.iter().any(|test| test.matches(record))
    }

    pub fn is_skipped(&self, record: &Record) -> bool {
        self.skipping(record).is_some()
    }

    /// The test that leaves the row out, and whether that is a `keep`.
    pub fn skipping(&self, record: &Record) -> Option<(&Test<'f>, bool)> {
        let skip = self.skip.iter().find(|test| test.matches(record)).map(|test| (test, false));
        skip.or_else(|| self.keep.iter().find(|test| !test.matches(record)).map(|test| (test, true)))
    }
}
