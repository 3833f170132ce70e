//! An xlsx workbook, one record at a time.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::{NaiveTime, SubsecRound};
use zip::ZipArchive;
use zip::result::ZipResult;

use super::sheets::SheetWriter;
use crate::feed::Edition;
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem, ReadError};
use crate::value::number::without_noise;
use crate::{limits, quoted};

const RECALCULATE: &[u8] = b"fullCalcOnLoad=";

type Opened = Xlsx<BufReader<File>>;

/// Returns the bytes that it unpacks to.
pub(super) fn unpack(path: &Path, edition: Edition, writer: &mut SheetWriter) -> Result<usize, ReadError> {
    let measured =
        ZipArchive::new(BufReader::new(File::open(path)?)).and_then(|mut archive| Workbook::measure(&mut archive));
    let workbook = measured.map_err(|error| damaged(&error))?.map_err(Problem::unreadable)?;
    let mut opened = Xlsx::new(BufReader::new(File::open(path)?)).map_err(|error| damaged(&error))?;
    for (name, is_visible) in worksheets(opened.sheets_metadata()) {
        writer.add(Some(&name), is_visible, |visit| workbook.records(&mut opened, edition, &name, visit))?;
    }
    Ok(workbook.unpacked_bytes)
}

/// Each with whether it is visible.
pub(super) fn worksheets(all: &[Sheet]) -> Vec<(String, bool)> {
    let worksheets = all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    worksheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
}

struct Workbook {
    unpacked_bytes: usize,
    /// Its writer asks that every formula be worked out anew, so a result of 0 is only a stand-in.
    wants_recalculation: bool,
}

impl Workbook {
    /// The sizes that a zip declares can lie, so they are measured.
    fn measure(archive: &mut ZipArchive<BufReader<File>>) -> ZipResult<Result<Self, String>> {
        let limits = limits::get();
        let mut sheets_room = limits.workbook_bytes as u64;
        let mut strings_room = limits.workbook_string_bytes as u64;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            let is_in = |folder: &str| entry.name().is_ok_and(|name| name.starts_with(folder));
            let (room, what, most) = match ["xl/worksheets/", "xl/media/", "xl/pivotCache/"].into_iter().any(is_in) {
                true => (&mut sheets_room, "sheets", limits.workbook_bytes),
                false => (&mut strings_room, "texts and styles", limits.workbook_string_bytes),
            };
            match room.checked_sub(io::copy(&mut entry.take(*room + 1), &mut io::sink())?) {
                Some(rest) => *room = rest,
                None => {
                    return Ok(Err(format!(
                        "The workbook's {what} unpack to more than {}. Save it as CSV.",
                        limits::size(most)
                    )));
                }
            }
        }
        let mut settings = Vec::new();
        archive.by_name("xl/workbook.xml")?.read_to_end(&mut settings)?;
        let asks = |at: usize| matches!(settings[at + RECALCULATE.len()..], [_, b'1' | b't', ..]);
        Ok(Ok(Self {
            unpacked_bytes: limits.workbook_bytes + limits.workbook_string_bytes
                - (sheets_room + strings_room) as usize,
            wants_recalculation: memchr::memmem::find_iter(&settings, RECALCULATE).any(asks),
        }))
    }

    fn records(&self, workbook: &mut Opened, edition: Edition, sheet: &str, visit: Visit<'_>) -> Result<(), Halt> {
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(&error))?;
        // A workbook stores no blank cells, so rows are filled out as a CSV of the sheet would be.
        let width = (cells.dimensions().end.1 as usize + 1).min(limits::get().columns);
        let pad =
            |record: &mut Record, width: usize| (record.width()..width).for_each(|_| record.push("", CellKind::Text));
        let mut record = Record::default();
        let mut text_bytes = 0;
        let is_wary = edition >= Edition::SECOND;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(|error| damaged(&error))? {
            // A program can write a formula without its result, which must not pass as blank.
            let uncalculated = || cell.formula.as_ref().map(|_| not_calculated());
            let is_stand_in = |(text, _): &(String, CellKind)| {
                is_wary && self.wants_recalculation && cell.formula.is_some() && text == "0"
            };
            let Some((text, kind)) =
                shown(&cell.value, edition).filter(|shown| !is_stand_in(shown)).or_else(uncalculated)
            else {
                continue;
            };
            let line = u64::from(cell.pos.0) + 1;
            let index = cell.pos.1 as usize;
            if line < record.line || (line == record.line && index < record.width()) {
                return Err(damaged(&XlsxError::Unexpected("cells out of order")).into());
            }
            if line > record.line {
                pad(&mut record, width);
                visit(&record)?;
                record.start(line);
            }
            pad(&mut record, index.min(limits::get().columns));
            record.push(&text, kind);
            text_bytes += text.len();
            if is_wary {
                check_size(&record, text_bytes)?;
            }
        }
        pad(&mut record, width);
        visit(&record)
    }
}

pub(super) fn not_calculated() -> (String, CellKind) {
    ("#NOT CALCULATED".to_owned(), CellKind::Error)
}

fn damaged(error: &dyn std::error::Error) -> Problem {
    let cause = quoted(&error.to_string());
    Problem::unreadable(format!("The workbook is damaged ({cause}). Save it again, or as CSV."))
}

pub(super) fn shown(value: &DataRef<'_>, edition: Edition) -> Option<(String, CellKind)> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::String(text) | DataRef::DurationIso(text) => (text.clone(), CellKind::Text),
        DataRef::SharedString(text) => ((*text).to_owned(), CellKind::Text),
        DataRef::Bool(truth) => (truth.to_string().to_uppercase(), CellKind::Text),
        DataRef::Int(number) => (number.to_string(), CellKind::Number),
        DataRef::Float(number) => shown_number(*number, edition),
        DataRef::DateTimeIso(text) => (text.clone(), CellKind::Date),
        DataRef::DateTime(moment) => match moment.as_datetime().filter(|_| moment.is_datetime()) {
            None => shown_number(moment.as_f64(), edition),
            Some(at) => {
                let at = at.round_subsecs(3);
                match (moment.as_f64() < 1.0, at.time() == NaiveTime::MIN) {
                    (true, _) => (at.time().to_string(), CellKind::Text),
                    (false, true) => (at.date().to_string(), CellKind::Date),
                    (false, false) => (at.to_string(), CellKind::Date),
                }
            }
        },
        DataRef::Error(error) => (error.to_string(), CellKind::Error),
    })
}

/// A spreadsheet shows 15 significant digits; what a float holds beyond them is noise.
pub(super) fn shown_number(number: f64, edition: Edition) -> (String, CellKind) {
    // Where a sum is small beside its parts, the noise reaches further.
    let number = without_noise(number).filter(|_| edition >= Edition::THIRD).unwrap_or(number);
    let rounded: f64 = format!("{number:.14e}").parse().unwrap_or(number);
    (rounded.to_string(), if rounded.abs() < 1e15 { CellKind::Number } else { CellKind::RoundedNumber })
}

/// Any number of cells can show one stored text, so what a sheet shows can be far larger than its file.
pub(super) fn check_size(record: &Record, sheet_bytes: usize) -> Result<(), Problem> {
    let (what, most) = match limits::get() {
        limits if record.bytes().len() > limits.record_bytes => ("The row is longer", limits.record_bytes),
        limits if sheet_bytes > limits.unpacked_bytes => ("Up to here, its text is longer", limits.unpacked_bytes),
        _ => return Ok(()),
    };
    Err(Problem::unreadable(format!("{what} than {}. Shorten its texts.", limits::size(most))).at_line(record.line))
}
