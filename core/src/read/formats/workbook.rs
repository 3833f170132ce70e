//! An xlsx worksheet, one record at a time.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use calamine::{DataRef, Reader, Sheet, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::{NaiveTime, SubsecRound};
use zip::ZipArchive;
use zip::result::ZipResult;

use crate::feed::{Edition, FileSettings};
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem};
use crate::value::number::without_noise;
use crate::{limits, listed, quoted};

const RECALCULATE: &[u8] = b"fullCalcOnLoad=";

type Opened = Xlsx<BufReader<File>>;

/// Opening a workbook reads all of its texts, so an arrival keeps one open from sheet to sheet and pass to pass.
#[derive(Clone, Default)]
pub struct LastOpened(Arc<Mutex<Option<(PathBuf, Opened)>>>);

impl fmt::Debug for LastOpened {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("LastOpened")
    }
}

#[derive(Debug)]
pub struct Workbook {
    pub unpacked_bytes: usize,
    /// Its writer asks that every formula be worked out anew, so a result of 0 is only a stand-in.
    wants_recalculation: bool,
    last_opened: LastOpened,
}

impl Workbook {
    /// The sizes that a zip declares can lie, so they are measured.
    pub fn measure(
        archive: &mut ZipArchive<BufReader<File>>,
        last_opened: LastOpened,
    ) -> ZipResult<Result<Self, String>> {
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
            last_opened,
        }))
    }

    fn with_opened<T>(&self, path: &Path, work: impl FnOnce(&mut Opened) -> Result<T, Halt>) -> Result<T, Halt> {
        let mut last = self.last_opened.0.lock().unwrap_or_else(PoisonError::into_inner);
        let workbook = match last.take().filter(|(known, _)| known == path) {
            Some((_, workbook)) => workbook,
            None => Xlsx::new(BufReader::new(File::open(path)?)).map_err(damaged)?,
        };
        work(&mut last.insert((path.to_owned(), workbook)).1)
    }

    /// The sheet that the feed names, or else every visible one.
    pub fn sheets(&self, path: &Path, settings: &FileSettings) -> Result<Vec<String>, Halt> {
        let sheets =
            self.with_opened(path, |workbook| sheets(workbook.sheets_metadata(), settings.sheet.as_deref()))?;
        if sheets.len() > limits::get().parts && settings.edition >= Edition::SECOND {
            let message =
                format!("The workbook has more than {} sheets. Set `sheet` under [file] to one.", limits::get().parts);
            return Err(Problem::unreadable(message).into());
        }
        Ok(sheets)
    }

    pub fn for_each(&self, path: &Path, edition: Edition, sheet: &str, visit: Visit<'_>) -> Result<(), Halt> {
        self.with_opened(path, |workbook| self.records(workbook, edition, sheet, visit))
    }

    fn records(&self, workbook: &mut Opened, edition: Edition, sheet: &str, visit: Visit<'_>) -> Result<(), Halt> {
        let mut cells = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
        // A workbook stores no blank cells, so rows are filled out as a CSV of the sheet would be.
        let width = (cells.dimensions().end.1 as usize + 1).min(limits::get().columns);
        let pad =
            |record: &mut Record, width: usize| (record.width()..width).for_each(|_| record.push("", CellKind::Text));
        let mut record = Record::default();
        let mut text_bytes = 0;
        let is_wary = edition >= Edition::SECOND;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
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
                return Err(damaged(XlsxError::Unexpected("cells out of order")));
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

fn damaged(error: XlsxError) -> Halt {
    let cause = quoted(&error.to_string());
    Problem::unreadable(format!("The workbook is damaged ({cause}). Save it again, or as CSV.")).into()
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

pub(super) fn sheets(all: &[Sheet], wanted: Option<&str>) -> Result<Vec<String>, Halt> {
    let all = || all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let chosen = all().filter(|sheet| match wanted {
        Some(wanted) => sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase(),
        None => sheet.visible == SheetVisible::Visible,
    });
    let chosen: Vec<String> = chosen.map(|sheet| sheet.name.clone()).collect();
    if chosen.is_empty() {
        let wanted = wanted.map_or_else(|| "that is visible".to_owned(), quoted);
        let present = listed(all().map(|sheet| quoted(&sheet.name)));
        let message = format!("The workbook has no sheet {wanted}. It has {present}: set `sheet` under [file] to one.");
        return Err(Problem::unreadable(message).into());
    }
    Ok(chosen)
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
