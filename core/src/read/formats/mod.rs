//! The forms that a table can come in. Each has a file, which cuts its bytes into records.

mod bai2;
mod camt053;
mod delimited;
mod lines;
mod mt940;
mod statement;
mod workbook;
mod xml;

use std::path::Path;

use encoding_rs::Encoding;
use std::fs::File;
use std::io::{self, Read};

pub(super) use workbook::{LastOpened, Workbook};

use super::problem::Halt;
use super::problem::Problem;
use super::record::Visit;
use crate::feed::FileFormat;
use crate::feed::FileSettings;
use crate::limits;

#[derive(Debug)]
pub(super) enum Format {
    Delimited,
    Workbook(Workbook),
}

/// One way to find a table in a file. A format sets what it has.
#[derive(Clone, Debug, Default)]
pub(super) struct Cut {
    pub delimiter: Option<u8>,
    pub sheet: Option<String>,
}

impl Format {
    /// Each way that the settings allow.
    pub fn cuts(&self, path: &Path, settings: &FileSettings) -> Result<Vec<Cut>, Halt> {
        let by_delimiter = |delimiter: u8| Cut { delimiter: Some(delimiter), ..Cut::default() };
        let by_sheet = |sheet: String| Cut { sheet: Some(sheet), ..Cut::default() };
        if settings.format.is_some() {
            let message = "It is a workbook, but this feed reads bank statements. Send the bank's own file.";
            return if matches!(self, Self::Delimited) {
                Ok(vec![Cut::default()])
            } else {
                Err(Problem::unreadable(message).into())
            };
        }
        Ok(match self {
            Self::Delimited => delimited::delimiters(settings).into_iter().map(by_delimiter).collect(),
            Self::Workbook(workbook) => workbook.sheets(path, settings)?.into_iter().map(by_sheet).collect(),
        })
    }

    pub fn for_each(&self, path: &Path, settings: &FileSettings, cut: &Cut, visit: Visit<'_>) -> Result<(), Halt> {
        match self {
            Self::Delimited => match settings.format {
                None => delimited::for_each(path, settings, cut.delimiter.unwrap_or(b','), visit),
                Some(FileFormat::Camt053) => camt053::for_each(path, settings, visit),
                Some(FileFormat::Mt940) => mt940::for_each(path, settings, visit),
                Some(FileFormat::Bai2) => bai2::for_each(path, settings, visit),
            },
            Self::Workbook(workbook) => {
                workbook.for_each(path, settings.edition, cut.sheet.as_deref().unwrap_or_default(), visit)
            }
        }
    }
}

/// Of a bank's file, by how it starts. Only for a proposal: a feed names its format.
pub(super) fn recognise(path: &Path, encoding: &'static Encoding) -> io::Result<Option<FileFormat>> {
    let mut start = Vec::new();
    File::open(path)?.take(limits::RECOGNISED_BYTES).read_to_end(&mut start)?;
    let (start, ..) = encoding.decode(&start);
    let formats = [
        (FileFormat::Camt053, camt053::is_it(&start)),
        (FileFormat::Bai2, bai2::is_it(&start)),
        (FileFormat::Mt940, mt940::is_it(&start)),
    ];
    Ok(formats.into_iter().find_map(|(format, is_it)| is_it.then_some(format)))
}
