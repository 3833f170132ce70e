//! A table as xlsx, written row by row. Text is typed as text, so it needs no apostrophe.

use std::fs::File;
use std::io::BufWriter;

use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use loadgate_core::limits::{CELL_CHARS, SHEET_ROWS};
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use tokio::sync::mpsc;

use super::cell::{Batch, Cell};
use crate::{Error, Result};

const CUT: &str = " … (cut here: the JSONL export holds it whole)";
/// A spreadsheet rounds a number to this many digits.
const EXACT_DIGITS: usize = 15;

pub(super) async fn write(
    title: &'static str,
    header: Vec<String>,
    mut batches: BoxStream<'_, Result<Batch>>,
) -> Result<File> {
    let (sender, mut received) = mpsc::channel::<Batch>(1);
    let writer = tokio::task::spawn_blocking(move || {
        let rows = std::iter::from_fn(|| received.blocking_recv()).flatten();
        let file = tempfile::tempfile()?;
        let mut workbook = fill(title, &header, rows).map_err(Error::internal)?;
        let mut buffered = BufWriter::new(file);
        workbook.save_to_writer(&mut buffered).map_err(Error::internal)?;
        Ok(buffered.into_inner().map_err(std::io::IntoInnerError::into_error)?)
    });
    while let Some(batch) = batches.try_next().await? {
        if sender.send(batch).await.is_err() {
            break;
        }
    }
    drop(sender);
    writer.await?
}

/// Rows that one sheet cannot hold go on to the next.
fn fill(title: &str, header: &[String], rows: impl Iterator<Item = Vec<Cell>>) -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    let formats = Formats::new();
    let mut rows = rows.peekable();
    workbook.set_zip_compression_level(2);
    for number in 1.. {
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        sheet
            .set_name(if number == 1 { title.to_owned() } else { format!("{title} {number}") })?
            .set_freeze_panes(1, 0)?;
        for (column, name) in (0..).zip(header) {
            sheet.set_column_width(column, 20)?.write_string_with_format(0, column, name, &formats.heading)?;
        }
        for (line, row) in (1..SHEET_ROWS).zip(&mut rows) {
            for (column, cell) in (0..).zip(row) {
                formats.write(sheet, line, column, cell)?;
            }
        }
        if rows.peek().is_none() {
            break;
        }
    }
    Ok(workbook)
}

struct Formats {
    heading: Format,
    amount: Format,
    date: Format,
    moment: Format,
}

impl Formats {
    fn new() -> Self {
        let shown_as = |pattern: &str| Format::new().set_num_format(pattern);
        Self {
            heading: Format::new().set_bold(),
            amount: shown_as("#,##0.00##########"),
            date: shown_as("yyyy-mm-dd"),
            moment: shown_as(r#"yyyy-mm-dd hh:mm:ss "UTC""#),
        }
    }

    fn write(&self, sheet: &mut Worksheet, line: u32, column: u16, cell: Cell) -> Result<(), XlsxError> {
        match cell {
            Cell::Integer(number) => sheet.write_number(line, column, number as f64),
            Cell::Amount(amount) => match exact_number(&amount.to_string()) {
                Some(number) => sheet.write_number_with_format(line, column, number, &self.amount),
                None => sheet.write_string(line, column, amount),
            },
            Cell::Date(date) => sheet.write_datetime_with_format(line, column, date, &self.date),
            Cell::Moment(at) => sheet.write_datetime_with_format(line, column, at.naive_utc(), &self.moment),
            Cell::Text(text) => sheet.write_string(line, column, fitted(text)),
            other => sheet.write_string(line, column, fitted(other.text())),
        }
        .map(drop)
    }
}

/// `None` for an amount that would be rounded: text shows that something is unusual, where a near number would not.
fn exact_number(canonical: &str) -> Option<f64> {
    let digits = canonical.replace(['-', '.'], "");
    canonical.parse().ok().filter(|_| digits.trim_matches('0').len() <= EXACT_DIGITS)
}

/// No character takes more units of UTF-16, which Excel counts, than bytes.
fn fitted(mut text: String) -> String {
    if text.len() > CELL_CHARS {
        text.truncate(text.floor_char_boundary(CELL_CHARS - CUT.len()));
        text.push_str(CUT);
    }
    text
}
