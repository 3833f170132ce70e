//! Delimited text, in blocks of whole records that can be cut into cells on any thread, with true line numbers.
//!
//! `csv_core` rather than `csv`, because the checks in `quoting` need each record's raw text.

use std::io::{self, Read};
use std::path::Path;

use csv_core::ReadRecordResult;
use encoding_rs_rw::MalformedError;

use crate::feed::{Edition, FileSettings, Quoting};
use crate::limits;
use crate::read::cut::quoting;
use crate::read::cut::quoting::Quotes;
use crate::read::cut::record::Record;
use crate::read::cut::records::Records;
use crate::read::problem::{Halt, Problem};

/// With its cells and values, such a block still fits a core's cache.
const BLOCK_BYTES: usize = 64 * 1024;

pub(super) fn delimiters(settings: &FileSettings) -> Vec<u8> {
    settings.delimiter.map_or_else(|| b",;\t|".to_vec(), |delimiter| vec![delimiter])
}

/// Whole records, but for the last of a file, or one that is too long.
pub(in crate::read) struct TextBlock {
    text: Vec<u8>,
    line: u64,
    delimiter: u8,
    quoting: Quoting,
    edition: Edition,
}

type Take<'a> = &'a mut dyn FnMut(TextBlock) -> Result<(), Halt>;

pub(super) fn for_each_block(path: &Path, settings: &FileSettings, delimiter: u8, take: Take<'_>) -> Result<(), Halt> {
    blocks(super::lines::decoding(path, settings.encoding)?, settings, delimiter, BLOCK_BYTES, take)
}

fn blocks(
    mut input: impl Read,
    settings: &FileSettings,
    delimiter: u8,
    size: usize,
    take: Take<'_>,
) -> Result<(), Halt> {
    let mut rest = Vec::new();
    let mut line = 1;
    let mut after_cr = false;
    loop {
        // Twice as much each time, so that a long record is not searched again and again.
        let wanted = size.max(rest.len());
        let mut text = rest;
        text.reserve_exact(wanted);
        let read = input.by_ref().take(wanted as u64).read_to_end(&mut text);
        if std::mem::take(&mut after_cr) && text.starts_with(b"\n") {
            text.remove(0);
        }
        // A second byte order mark.
        if line == 1 && settings.quoting == Quoting::Double && text.starts_with("\u{feff}".as_bytes()) {
            text.drain(..3);
        }
        let is_last = read.as_ref().is_ok_and(|&length| length < wanted);
        let whole = match settings.quoting {
            _ if is_last => text.len(),
            Quoting::Double => quoting::end_of_quoted_records(&text, delimiter),
            Quoting::Backslash => quoting::end_of_backslashed_records(&text),
        };
        rest = text.split_off(whole);
        after_cr = rest.is_empty() && text.ends_with(b"\r");
        let block = TextBlock { line, delimiter, quoting: settings.quoting, edition: settings.edition, text };
        line += line_breaks(&block.text);
        take(block)?;
        check_length(&rest, line)?;
        match read {
            Ok(_) if is_last => return Ok(()),
            Ok(_) => {}
            Err(error) if MalformedError::wrapped_in(&error).is_none() => return Err(Halt::Io(error)),
            Err(_) => {
                let message = format!(
                    "It is not {} text. Set `encoding` under [file] to what the sender uses (older Excel writes \
                     \"windows-1252\"), or save the file as CSV UTF-8.",
                    settings.encoding.name()
                );
                return Err(Problem::unreadable(message).at_line(line + line_breaks(&rest)).into());
            }
        }
    }
}

impl TextBlock {
    /// The records before a halt are kept.
    pub fn cut(&self, records: &mut Records) -> Result<(), Halt> {
        records.clear();
        // The decoder made these bytes, so they are UTF-8.
        let mut rest = str::from_utf8(&self.text).map_err(io::Error::other)?;
        let mut line = self.line;
        let mut parser = None;
        while !rest.is_empty() {
            let record = records.blank(self.edition, line);
            let (length, breaks) = match self.quoting {
                Quoting::Backslash => self.backslashed(rest, record)?,
                Quoting::Double => match record.set_plain_line(rest, self.delimiter) {
                    Some(length) => (rest.len().min(length + 1), u64::from(length < rest.len())),
                    None => parser.get_or_insert_with(|| Parser::new(self)).quoted(rest, record)?,
                },
            };
            let raw = &rest.as_bytes()[..length];
            check_length(raw, line)?;
            record.unterminated = !matches!(raw.last(), Some(b'\r' | b'\n'));
            record.multiline = breaks > u64::from(!record.unterminated);
            records.keep()?;
            let is_crlf = raw.ends_with(b"\r") && rest[length..].starts_with('\n');
            (rest, line) = (&rest[length + usize::from(is_crlf)..], line + breaks);
        }
        Ok(())
    }

    /// `csv_core` honours an escape only inside quotes, and these files have none.
    fn backslashed(&self, text: &str, record: &mut Record) -> Result<(usize, u64), Halt> {
        let mut ends = memchr::memchr2_iter(b'\r', b'\n', text.as_bytes()).map(|end| &text[..=end]);
        let raw = ends.find(|raw| quoting::ends_record(raw.as_bytes())).unwrap_or(text);
        check_length(raw.as_bytes(), record.line)?;
        record.keep_formulas();
        quoting::split_backslashed(raw, char::from(self.delimiter), record)?;
        Ok((raw.len(), line_breaks(raw.as_bytes())))
    }
}

struct Parser {
    reader: csv_core::Reader,
    delimiter: u8,
    cells: Vec<u8>,
    ends: Vec<usize>,
}

impl Parser {
    fn new(block: &TextBlock) -> Self {
        let mut reader = csv_core::ReaderBuilder::new().delimiter(block.delimiter).build();
        // Or it would take the block's start for that of a file, and drop a byte order mark.
        reader.read_field(b"\n", &mut [0]);
        Self { reader, delimiter: block.delimiter, cells: vec![0; block.text.len() + 1], ends: vec![0; 32] }
    }

    /// The first record of `text`. Returns its length, and its line breaks.
    fn quoted(&mut self, text: &str, record: &mut Record) -> Result<(usize, u64), Halt> {
        let mut length = 0;
        let mut cells = 0;
        let mut ends = 0;
        loop {
            let (result, consumed, written, ended) =
                self.reader.read_record(&text.as_bytes()[length..], &mut self.cells[cells..], &mut self.ends[ends..]);
            (length, cells, ends) = (length + consumed, cells + written, ends + ended);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.cells.resize(self.cells.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        let raw = &text.as_bytes()[..length];
        check_length(raw, record.line)?;
        let quotes = quoting::check(raw, self.delimiter);
        if quotes == Quotes::Unclosed {
            let message = "A quote opens here and never closes, so the rest of the file would become one cell. Close \
                           the quote, or send the file again if it was cut short.";
            return Err(Problem::unreadable(message).at_line(record.line).into());
        }
        record.stray_quote = quotes == Quotes::Stray;
        record.set_cells(str::from_utf8(&self.cells[..cells]).map_err(io::Error::other)?, &self.ends[..ends]);
        Ok((length, line_breaks(raw)))
    }
}

#[inline]
fn check_length(raw: &[u8], line: u64) -> Result<(), Halt> {
    if raw.len() <= limits::get().record_bytes {
        return Ok(());
    }
    let message = format!(
        "The row that starts here is longer than {}. Most likely a quote opens and never closes: close it.",
        limits::size(limits::get().record_bytes)
    );
    Err(Problem::unreadable(message).at_line(line).into())
}

/// CR, LF and CRLF are one break each.
fn line_breaks(text: &[u8]) -> u64 {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|&index| text.get(index + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}

#[cfg(test)]
mod tests;
