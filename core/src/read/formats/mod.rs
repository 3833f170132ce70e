//! The forms that a table can come in. Each has a file, which cuts its bytes into records.

mod bai2;
mod camt053;
mod delimited;
mod fixed;
mod json;
mod lines;
mod mt940;
mod ofx;
mod old_workbook;
mod parquet;
mod refused;
mod sheets;
mod statement;
mod workbook;
mod xml;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

pub(super) use lines::for_each as for_each_line;
pub use refused::is_pgp;
pub(super) use refused::why_not_a_table;
pub use sheets::Unpacking;
pub(super) use sheets::{Form, Sheets};

use super::cut::record::{Record, Visit};
use super::cut::records::Records;
use super::problem::{Halt, Problem};
use crate::feed::{FileFormat, FileSettings};
use crate::limits;

#[derive(Debug)]
pub(super) enum Format {
    /// The feed says which kind.
    Text(json::Paths),
    Sheets(Sheets),
}

/// One way to find a table in a file. A format sets what it has.
#[derive(Clone, Debug, Default)]
pub(super) struct Cut {
    pub delimiter: Option<u8>,
    pub sheet: Option<String>,
}

/// Records that stand together, none of them blank.
pub(super) enum Block {
    Text(delimited::TextBlock),
    Cut(Vec<Record>),
}

impl Block {
    /// The records before a halt are kept.
    pub fn put_in(self, records: &mut Records) -> Result<(), Halt> {
        match self {
            Self::Text(text) => text.cut(records)?,
            Self::Cut(cut) => *records = cut.into(),
        }
        Ok(())
    }
}

impl Format {
    /// Each way that the settings allow.
    pub fn cuts(&self, settings: &FileSettings) -> Result<Vec<Cut>, Halt> {
        let by_delimiter = |delimiter: u8| Cut { delimiter: Some(delimiter), ..Cut::default() };
        let by_sheet = |sheet: Option<String>| Cut { sheet, ..Cut::default() };
        Ok(match self {
            Self::Text(_) if settings.format.is_some() => vec![Cut::default()],
            Self::Text(_) => delimited::delimiters(settings).into_iter().map(by_delimiter).collect(),
            _ if settings.format.is_some_and(|format| format != FileFormat::Json) => {
                let message =
                    "It is a workbook or Parquet, but the feed's `format` is one of text. Send the original file.";
                return Err(Problem::unreadable(message).into());
            }
            Self::Sheets(sheets) => sheets.names(settings)?.into_iter().map(by_sheet).collect(),
        })
    }

    /// Only delimited text can be left for another thread to cut.
    pub fn for_each_block(
        &self,
        path: &Path,
        settings: &FileSettings,
        cut: &Cut,
        take: &mut dyn FnMut(Block) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        const BLOCK_BYTES: usize = 256 * 1024;
        if let Some(delimiter) = cut.delimiter {
            return delimited::for_each_block(path, settings, delimiter, &mut |block| take(Block::Text(block)));
        }
        let mut records = Vec::new();
        let mut bytes = 0;
        let end = self.for_each(path, settings, cut, &mut |record| {
            if record.is_worth_reading()? {
                bytes += records.push_mut(record.clone()).size();
            }
            if bytes < BLOCK_BYTES {
                return Ok(());
            }
            bytes = 0;
            take(Block::Cut(std::mem::take(&mut records)))
        });
        if records.is_empty() { end } else { take(Block::Cut(records)).and(end) }
    }

    pub fn for_each(&self, path: &Path, settings: &FileSettings, cut: &Cut, visit: Visit<'_>) -> Result<(), Halt> {
        match self {
            Self::Sheets(sheets) => sheets.for_each(cut.sheet.as_deref(), visit),
            Self::Text(paths) => match settings.format {
                Some(FileFormat::Json) => json::for_each(path, settings, paths, visit),
                Some(FileFormat::Fixed) => fixed::for_each(path, settings, visit),
                None => {
                    let mut records = Records::default();
                    delimited::for_each_block(path, settings, cut.delimiter.unwrap_or(b','), &mut |block| {
                        let end = block.cut(&mut records);
                        records.all().iter().try_for_each(&mut *visit).and(end)
                    })
                }
                Some(FileFormat::Camt053) => camt053::for_each(path, settings, visit),
                Some(FileFormat::Mt940) => mt940::for_each(path, settings, visit),
                Some(FileFormat::Bai2) => bai2::for_each(path, settings, visit),
                Some(FileFormat::Ofx) => ofx::for_each(path, settings, visit),
            },
        }
    }
}

/// Of a bank's file or JSON, by how it starts. Only for a proposal: a feed names its format.
pub(super) fn recognise(path: &Path, encoding: &'static Encoding) -> io::Result<Option<FileFormat>> {
    let mut start = Vec::new();
    File::open(path)?.take(limits::RECOGNISED_BYTES).read_to_end(&mut start)?;
    let (start, ..) = encoding.decode(&start);
    let formats = [
        (FileFormat::Json, json::is_it(&start)),
        (FileFormat::Camt053, camt053::is_it(&start)),
        (FileFormat::Ofx, ofx::is_it(&start)),
        (FileFormat::Bai2, bai2::is_it(&start)),
        (FileFormat::Mt940, mt940::is_it(&start)),
    ];
    Ok(formats.into_iter().find_map(|(format, is_it)| is_it.then_some(format)))
}

/// For someone who is marking out columns of fixed width: the first lines, and the last.
pub(super) fn outer_lines(path: &Path, encoding: &'static Encoding, count: usize) -> Result<Vec<(u64, String)>, Halt> {
    let mut outer = Vec::new();
    lines::for_each(path, encoding, |line, text| {
        outer.truncate(count - 1);
        outer.push((line, text.to_owned()));
        Ok(())
    })?;
    Ok(outer)
}
