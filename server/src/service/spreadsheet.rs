//! CSV that people will open in a spreadsheet.

use std::borrow::Cow;

use bytes::Bytes;

use super::{Error, Result};

/// A leading apostrophe keeps users' text from running as a formula.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        Cow::Owned(format!("'{text}"))
    } else {
        Cow::Borrowed(text)
    }
}

pub(super) fn csv_lines<R>(rows: impl IntoIterator<Item = R>) -> Result<Bytes>
where
    R: IntoIterator<Item: AsRef<[u8]>>,
{
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(Error::internal)?;
    }
    writer.into_inner().map(Bytes::from).map_err(|error| Error::Internal(error.into_error()))
}
