//! `.xls` and `.ods`. The library loads these whole, so they are measured first and read once.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use calamine::{Data, DataRef, Ods, Range, Reader, Sheet, Xls};
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::workbook::{check_size, not_calculated, sheets, shown};
use crate::feed::{Edition, FileSettings};
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem, ReadError};
use crate::{limits, quoted};

#[derive(Debug)]
pub struct OldWorkbook {
    sheets: Vec<Sheet>,
    /// Each with the places of its formulas that have no result.
    ranges: Vec<(String, Range<Data>, BTreeSet<Place>)>,
}

/// A row and a column, from 0.
type Place = (u32, u32);

impl OldWorkbook {
    /// `room` is how many more cells the arrival may have.
    pub fn xls(path: &Path, room: &mut usize) -> Result<Self, ReadError> {
        if path.metadata()?.len() > limits::get().old_workbook_bytes as u64 {
            return Err(too_large().into());
        }
        Self::of(Xls::new(BufReader::new(File::open(path)?)).map_err(damaged)?, room)
    }

    pub fn ods(path: &Path, room: &mut usize) -> Result<Self, ReadError> {
        let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
        let mut bytes = limits::get().old_workbook_bytes as u64;
        for index in 0..archive.len() {
            let unpacked =
                std::io::copy(&mut archive.by_index(index).map_err(damaged)?.take(bytes + 1), &mut std::io::sink());
            bytes = bytes.checked_sub(unpacked.map_err(damaged)?).ok_or_else(too_large)?;
        }
        let (cells, text_bytes) =
            measure(BufReader::new(archive.by_name("content.xml").map_err(damaged)?)).map_err(damaged)?;
        if cells > *room || text_bytes > limits::get().old_workbook_bytes {
            return Err(too_large().into());
        }
        Self::of(Ods::new(BufReader::new(File::open(path)?)).map_err(damaged)?, room)
    }

    fn of(mut workbook: impl Reader<BufReader<File>>, room: &mut usize) -> Result<Self, ReadError> {
        let sheets = workbook.sheets_metadata().to_vec();
        let mut ranges = Vec::new();
        for sheet in &sheets {
            let range = workbook.worksheet_range(&sheet.name).map_err(|error| damaged(format!("{error:?}")))?;
            *room = room.checked_sub(range.width() * range.height()).ok_or_else(too_large)?;
            let uncalculated = uncalculated(&range, &workbook.worksheet_formula(&sheet.name).unwrap_or_default());
            ranges.push((sheet.name.clone(), range, uncalculated));
        }
        Ok(Self { sheets, ranges })
    }

    pub fn sheets(&self, settings: &FileSettings) -> Result<Vec<String>, Halt> {
        sheets(&self.sheets, settings.sheet.as_deref())
    }

    pub fn for_each(&self, edition: Edition, sheet: &str, visit: Visit<'_>) -> Result<(), Halt> {
        let Some((_, range, uncalculated)) = self.ranges.iter().find(|(name, ..)| name == sheet) else { return Ok(()) };
        let (top, left) = range.start().unwrap_or_default();
        let mut record = Record::default();
        for (row, line) in range.rows().zip(u64::from(top) + 1..) {
            record.start(line);
            (0..left).for_each(|_| record.push("", CellKind::Text));
            for (cell, column) in row.iter().zip(left..) {
                let (text, kind) = match edition >= Edition::THIRD && uncalculated.contains(&(line as u32 - 1, column))
                {
                    true => not_calculated(),
                    false => shown(&borrowed(cell), edition).unwrap_or((String::new(), CellKind::Text)),
                };
                record.push(&text, kind);
            }
            check_size(&record, 0)?;
            visit(&record)?;
        }
        Ok(())
    }
}

/// These formats write a blank or a zero for a result that is lacking. A spreadsheet would have worked out at least one.
fn uncalculated(values: &Range<Data>, formulas: &Range<String>) -> BTreeSet<Place> {
    let (top, left) = formulas.start().unwrap_or_default();
    let places: BTreeSet<Place> =
        formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32)).collect();
    let has_result =
        |place: &Place| values.get_value(*place).is_some_and(|value| !matches!(&*value.to_string(), "" | "0"));
    if places.iter().any(has_result) { BTreeSet::new() } else { places }
}

fn borrowed(cell: &Data) -> DataRef<'_> {
    match cell {
        Data::Empty => DataRef::Empty,
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::String(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
    }
}

/// The cells of the rectangles that the sheets fill, and their text. A few bytes can repeat a cell a million times.
fn measure(content: impl BufRead) -> quick_xml::Result<(usize, usize)> {
    let count = |element: &BytesStart<'_>, name: &str| {
        let value = element.try_get_attribute(name).ok().flatten().and_then(|found| found.value.parse().ok());
        value.unwrap_or(1_usize).clamp(1, u32::MAX as usize)
    };
    let mut reader = quick_xml::Reader::from_reader(content);
    let mut buffer = Vec::new();
    let mut earlier = 0_usize;
    let mut filled = (0_usize, 0);
    let mut text_bytes = 0_usize;
    let mut row = 0;
    let mut column = 0;
    let mut row_repeats = 1;
    let mut repeats = 1_usize;
    loop {
        buffer.clear();
        let mut written = 0;
        match reader.read_event_into(&mut buffer)? {
            Event::Eof => return Ok((earlier.saturating_add(filled.0.saturating_mul(filled.1)), text_bytes)),
            Event::Start(element) | Event::Empty(element) => match element.name().into_inner() {
                "table:table" => {
                    (earlier, filled, row) = (earlier.saturating_add(filled.0.saturating_mul(filled.1)), (0, 0), 0)
                }
                "table:table-row" => {
                    row_repeats = count(&element, "table:number-rows-repeated");
                    (row, column) = (row + row_repeats, 0);
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let own = count(&element, "table:number-columns-repeated");
                    (column, repeats) = (column + own, own.saturating_mul(row_repeats));
                    if element.attributes().flatten().any(|found| {
                        found.key.into_inner().starts_with("office:") || found.key.into_inner() == "table:formula"
                    }) {
                        (filled, written) = ((row, filled.1.max(column)), if repeats > 1 { element.len() } else { 0 });
                    }
                }
                "text:s" => written = count(&element, "text:c"),
                _ => {}
            },
            Event::Text(text) => written = text.trim().len(),
            _ => {}
        }
        text_bytes = text_bytes.saturating_add(written.saturating_mul(repeats));
    }
}

fn too_large() -> Problem {
    let limits = limits::get();
    Problem::unreadable(format!(
        "An .xls or .ods may have {} cells and {}, and this is larger. Save it as .xlsx or CSV.",
        limits.old_workbook_cells,
        limits::size(limits.old_workbook_bytes)
    ))
}

fn damaged(cause: impl ToString) -> Problem {
    Problem::unreadable(format!(
        "It is damaged, locked with a password, or no workbook ({}). Save it as .xlsx without a password, or as CSV.",
        quoted(&cause.to_string())
    ))
}
