//! `.xls` and `.ods`. The library loads these whole.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use calamine::{Data, DataRef, Ods, Range, Reader, Xls};
use zip::ZipArchive;

use super::sheets::SheetWriter;
use super::workbook::{check_size, not_calculated, shown, worksheets};
use crate::feed::Edition;
use crate::read::cut::record::{CellKind, Record};
use crate::read::problem::{Problem, ReadError};
use crate::{limits, quoted};

/// A row and a column, from 0.
type Place = (u32, u32);

pub(super) fn unpack_xls(path: &Path, edition: Edition, writer: &mut SheetWriter) -> Result<(), ReadError> {
    if path.metadata()?.len() > limits::get().old_workbook_bytes as u64 {
        return Err(too_large().into());
    }
    unpack(Xls::new(BufReader::new(File::open(path)?)).map_err(damaged)?, edition, writer)
}

pub(super) fn unpack_ods(path: &Path, edition: Edition, writer: &mut SheetWriter) -> Result<(), ReadError> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)?;
    let mut bytes = limits::get().old_workbook_bytes as u64;
    for index in 0..archive.len() {
        let unpacked =
            std::io::copy(&mut archive.by_index(index).map_err(damaged)?.take(bytes + 1), &mut std::io::sink());
        bytes = bytes.checked_sub(unpacked.map_err(damaged)?).ok_or_else(too_large)?;
    }
    unpack(Ods::new(BufReader::new(File::open(path)?)).map_err(damaged)?, edition, writer)
}

fn unpack(
    mut workbook: impl Reader<BufReader<File>>,
    edition: Edition,
    writer: &mut SheetWriter,
) -> Result<(), ReadError> {
    let mut room = limits::get().old_workbook_cells;
    for (name, is_visible) in worksheets(workbook.sheets_metadata()) {
        let range = workbook.worksheet_range(&name).map_err(|error| damaged(format!("{error:?}")))?;
        room = room.checked_sub(range.width() * range.height()).ok_or_else(too_large)?;
        let formulas = workbook.worksheet_formula(&name).ok().filter(|_| edition >= Edition::THIRD);
        let uncalculated = uncalculated(&range, &formulas.unwrap_or_default());
        let (top, left) = range.start().unwrap_or_default();
        writer.add(Some(&name), is_visible, |visit| {
            let mut record = Record::default();
            for (cells, row) in range.rows().zip(top..) {
                record.start(u64::from(row) + 1);
                (0..left).for_each(|_| record.push("", CellKind::Text));
                for (cell, column) in cells.iter().zip(left..) {
                    let (text, kind) = match uncalculated.contains(&(row, column)) {
                        true => not_calculated(),
                        false => shown(&borrowed(cell), edition).unwrap_or((String::new(), CellKind::Text)),
                    };
                    record.push(&text, kind);
                }
                check_size(&record, 0)?;
                visit(&record)?;
            }
            Ok(())
        })?;
    }
    Ok(())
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
