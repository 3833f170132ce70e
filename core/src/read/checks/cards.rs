//! The columns of a file that hold card numbers, whether or not the feed reads them.

use std::collections::BTreeMap;
use std::io;

use crate::feed::{CellRef, FileFormat, FileSettings};
use crate::read::cut::container::{Part, Parts};
use crate::read::cut::record::Record;
use crate::read::cut::table::Table;
use crate::read::formats::{self, Format};
use crate::read::problem::{Halt, Problem, Problems, Refusal};
use crate::sensitive::cards::{CardWatch, Sighting, sightings};
use crate::{Reason, canonical_text, counted, limits};

#[derive(Clone, Debug)]
pub struct CardColumn {
    pub part: Option<String>,
    /// As `not_cards` would name it.
    pub cell: CellRef,
    /// Each with its line. There is at least one.
    pub numbers: Vec<(u64, u64)>,
}

impl CardColumn {
    fn problem(&self) -> Problem {
        let (line, digits) = self.numbers[0];
        let message = format!(
            "There are card numbers in {}: {}, of which this one ends in {:04}. Ask for the file without them, and \
             erase this one. If they are no cards, an engineer can say so on the file's page.",
            self.cell,
            counted(self.numbers.len(), "number"),
            digits % 10_000
        );
        Problem { part: self.part.clone(), ..Problem::new(Reason::CardNumbers, message).at_line(line) }
    }

    /// It tells of nothing else, since other problems quote cells, such as a security code.
    pub fn refusal(columns: &[Self]) -> Option<Refusal> {
        let mut problems = Problems::default();
        columns.iter().for_each(|column| problems.push(column.problem()));
        problems.into_refusal()
    }
}

/// A number with its place among the cells, and its line.
pub(in crate::read) type Seen = (usize, u64, Sighting);

/// On any core. A cell that has been erased before will not be stored.
pub(in crate::read) fn seen_in(records: &[Record], settings: &FileSettings) -> Vec<Seen> {
    let mut seen = Vec::new();
    for record in records {
        for (place, cell) in record.long_cells() {
            let is_new =
                |_: &Sighting| settings.erased.is_empty() || settings.erased.get(&canonical_text(cell)).is_none();
            seen.extend(sightings(cell).filter(is_new).map(|sighting| (place, record.line, sighting)));
        }
    }
    seen
}

/// One table's.
#[derive(Default)]
pub(in crate::read) struct Columns(BTreeMap<usize, CardWatch>);

impl Columns {
    pub fn add(&mut self, seen: Vec<Seen>) {
        seen.into_iter().for_each(|(place, line, sighting)| self.0.entry(place).or_default().see(line, sighting));
    }

    pub fn with_cards(self, settings: &FileSettings, part: &Part, headers: &[String]) -> Vec<CardColumn> {
        let judged = self.0.into_iter().filter_map(|(place, watch)| {
            let (place, header) = match settings.format {
                Some(FileFormat::Fixed) => (settings.cells.get(place)?.clone(), ""),
                _ => (CellRef::Position(place), headers.get(place).map_or("", String::as_str)),
            };
            judge(watch, settings, part, place, header)
        });
        judged.collect()
    }
}

fn judge(watch: CardWatch, settings: &FileSettings, part: &Part, place: CellRef, header: &str) -> Option<CardColumn> {
    let numbers = watch.cards(header);
    let has_cards = !numbers.is_empty() && !settings.has_no_cards_in(&place, header);
    let is_named = !header.is_empty() && sightings(header).next().is_none();
    let cell = if is_named { CellRef::Headers(vec![header.to_owned()]) } else { place };
    has_cards.then(|| CardColumn { part: part.name.clone(), cell, numbers })
}

/// Whether the pass that reads a feed's rows sees all that the file holds.
pub(in crate::read) fn is_one_table(settings: &FileSettings, parts: &Parts) -> bool {
    let has_one_sheet = |part: &Part| {
        matches!(part.format, Format::Text(_))
            || part.format.cuts(&any_sheet(settings)).is_ok_and(|cuts| cuts.len() == 1)
    };
    settings.format != Some(FileFormat::Fixed) && parts.all.iter().all(has_one_sheet)
}

pub(in crate::read) fn any_sheet(settings: &FileSettings) -> FileSettings {
    FileSettings { sheet: None, ..settings.clone() }
}

/// By a pass of its own, which needs no feed's columns: a stray file may be of any layout.
pub fn card_columns(settings: &FileSettings, parts: &Parts) -> io::Result<Vec<CardColumn>> {
    // Digits are the same in all encodings but UTF-16, and this one refuses no byte.
    let is_wide = !settings.encoding.is_ascii_compatible();
    let encoding = if is_wide { settings.encoding } else { encoding_rs::WINDOWS_1252 };
    let plain = FileSettings { format: None, delimiter: None, ..any_sheet(settings) };
    let ways = [any_sheet(settings), plain.clone(), FileSettings { encoding, ..plain }];
    let mut found = Vec::new();
    for part in &parts.all {
        if settings.format == Some(FileFormat::Fixed) && matches!(part.format, Format::Text(_)) {
            found.extend(in_lines(&FileSettings { encoding, ..settings.clone() }, part)?);
            continue;
        }
        for way in &ways[usize::from(settings.format.is_none())..] {
            let (columns, is_whole) = in_tables(way, part)?;
            if is_whole || !columns.is_empty() {
                found.extend(columns);
                break;
            }
        }
    }
    Ok(found)
}

/// With whether it could be read to its end.
fn in_tables(settings: &FileSettings, part: &Part) -> io::Result<(Vec<CardColumn>, bool)> {
    let mut tables = Table::candidates(part, settings).unwrap_or_default();
    if matches!(part.format, Format::Text(_)) {
        tables = Vec::from_iter(tables.into_iter().rev().max_by_key(width));
    }
    let mut is_whole = !tables.is_empty();
    let mut found = Vec::new();
    for table in tables {
        let mut columns = Columns::default();
        let mut headers = Vec::new();
        let mut rows = 0;
        let end = table.for_each(&mut |record| {
            let is_words = || record.texts().all(|text| !text.starts_with(|first: char| first.is_ascii_digit()));
            if columns.0.is_empty() && record.filled_width() > headers.len() && is_words() {
                headers = record.texts().map(str::to_owned).collect();
            }
            columns.add(seen_in(std::slice::from_ref(record), settings));
            rows += 1;
            if rows > limits::get().rows { Err(Halt::SeenEnough) } else { Ok(()) }
        });
        is_whole &= Halt::is_clean(end)?;
        found.extend(columns.with_cards(settings, part, &headers));
    }
    Ok((found, is_whole))
}

/// The cells of its first rows, by which delimiters are told apart.
fn width(table: &Table<'_>) -> usize {
    let mut widths = Vec::new();
    let _ = table.for_each(&mut |record| {
        widths.push(record.width());
        if widths.len() < limits::TITLE_ROWS { Ok(()) } else { Err(Halt::SeenEnough) }
    });
    widths.iter().sum()
}

/// Of fixed width: a column is where its numbers start.
fn in_lines(settings: &FileSettings, part: &Part) -> io::Result<Vec<CardColumn>> {
    let mut columns = BTreeMap::<(usize, usize), CardWatch>::new();
    let end = formats::for_each_line(&part.path, settings.encoding, |line, text| {
        for sighting in sightings(text) {
            let place = (sighting.start + 1, sighting.start + sighting.digits.ilog10() as usize + 1);
            columns.entry(place).or_default().see(line, sighting);
        }
        Ok(())
    });
    Halt::is_clean(end)?;
    let column = |((first, last), watch)| judge(watch, settings, part, CellRef::Span(first, last), "");
    Ok(columns.into_iter().filter_map(column).collect())
}
