//! The forms that a table can come in. Each has a file, which cuts its bytes into records.

mod delimited;
mod workbook;

use std::path::Path;

pub(super) use workbook::{LastOpened, Workbook};

use super::problem::Halt;
use super::record::Visit;
use crate::feed::FileSettings;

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
        Ok(match self {
            Self::Delimited => delimited::delimiters(settings).into_iter().map(by_delimiter).collect(),
            Self::Workbook(workbook) => workbook.sheets(path, settings)?.into_iter().map(by_sheet).collect(),
        })
    }

    pub fn for_each(&self, path: &Path, settings: &FileSettings, cut: &Cut, visit: Visit<'_>) -> Result<(), Halt> {
        match self {
            Self::Delimited => delimited::for_each(path, settings, cut.delimiter.unwrap_or(b','), visit),
            Self::Workbook(workbook) => {
                workbook.for_each(path, settings.edition, cut.sheet.as_deref().unwrap_or_default(), visit)
            }
        }
    }
}
