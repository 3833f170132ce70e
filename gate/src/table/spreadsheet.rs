//! CSV that people will open in a spreadsheet.

use std::borrow::Cow;
use std::sync::LazyLock;

use bytes::Bytes;
use regex::Regex;

use crate::{Error, Result};

/// Where a cell can start: a spreadsheet that expects semicolons or tabs cuts a line at those, quoted or not.
static FORMULA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^\s*|[;\t\r\n]"*)([=+\-@＝＋－＠])"#).expect("a valid pattern"));

/// An apostrophe keeps users' text from running as a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    let could_run = text.trim_start().starts_with(|first: char| !first.is_ascii_alphanumeric() && first != '{')
        || text.bytes().fold(false, |found, byte| found | matches!(byte, b';' | b'\t' | b'\r' | b'\n'));
    if could_run { FORMULA.replace_all(text, "$1'$2") } else { Cow::Borrowed(text) }
}

pub(crate) fn csv_lines<R>(rows: impl IntoIterator<Item = R>) -> Result<Bytes>
where
    R: IntoIterator<Item: AsRef<[u8]>>,
{
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(Error::internal)?;
    }
    writer.into_inner().map(Bytes::from).map_err(|error| Error::Internal(error.into_error()))
}
