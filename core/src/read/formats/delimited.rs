//! Delimited text, one record at a time, with true line numbers.
//!
//! `csv_core` rather than `csv`, because the checks in `quoting` need each record's raw text.

use std::io::{self, BufRead};
use std::path::Path;

use csv_core::ReadRecordResult;
use encoding_rs_rw::MalformedError;

use crate::feed::{FileSettings, Quoting};
use crate::limits;
use crate::read::problem::{Halt, Problem};
use crate::read::quoting;
use crate::read::quoting::Quotes;
use crate::read::record::{Record, Visit};

pub(super) fn delimiters(settings: &FileSettings) -> Vec<u8> {
    settings.delimiter.map_or_else(|| b",;\t|".to_vec(), |delimiter| vec![delimiter])
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, delimiter: u8, visit: Visit<'_>) -> Result<(), Halt> {
    let text = super::lines::decoding(path, settings.encoding)?;
    let mut input = Input { text, encoding: settings.encoding.name(), raw: Vec::new(), line: 1, after_cr: false };
    match settings.quoting {
        Quoting::Double => read_double_quoted(&mut input, delimiter, Record::under(settings.edition), visit),
        Quoting::Backslash => read_backslashed(&mut input, delimiter, visit),
    }
}

fn read_double_quoted(
    input: &mut Input<impl BufRead>,
    delimiter: u8,
    mut record: Record,
    visit: Visit<'_>,
) -> Result<(), Halt> {
    let mut parser = csv_core::ReaderBuilder::new().delimiter(delimiter).build();
    let (mut cells, mut ends) = (vec![0; 1024], vec![0; 32]);
    loop {
        let (mut cells_length, mut ends_length) = (0, 0);
        loop {
            let (result, consumed, written, ended) =
                parser.read_record(input.peek()?, &mut cells[cells_length..], &mut ends[ends_length..]);
            input.take(consumed)?;
            cells_length += written;
            ends_length += ended;
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => cells.resize(cells.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => ends.resize(ends.len() * 2, 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return Ok(()),
            }
        }
        let quotes = quoting::check(&input.raw, delimiter);
        input.finish(&mut record);
        if quotes == Quotes::Unclosed {
            let message = "A quote opens here and never closes, so the rest of the file would become one cell. \
                           Close the quote, or send the file again if it was cut short.";
            return Err(Problem::unreadable(message).at_line(record.line).into());
        }
        record.stray_quote = quotes == Quotes::Stray;
        record.set_cells(decoded(&cells[..cells_length])?, ends[..ends_length].iter().copied(), 0);
        visit(&record)?;
        input.unquoted_lines(delimiter, &mut record, visit)?;
    }
}

/// `csv_core` honours an escape only inside quotes, and these files have none.
fn read_backslashed(input: &mut Input<impl BufRead>, delimiter: u8, visit: Visit<'_>) -> Result<(), Halt> {
    let mut record = Record::default();
    loop {
        let at_end = loop {
            let buffer = input.peek()?;
            let (length, line_end) = (buffer.len(), memchr::memchr2(b'\n', b'\r', buffer));
            input.take(line_end.map_or(length, |end| end + 1))?;
            if length == 0 || (line_end.is_some() && quoting::ends_record(&input.raw)) {
                break length == 0;
            }
        };
        let raw = decoded(&input.raw)?.to_owned();
        input.finish(&mut record);
        quoting::split_backslashed(&raw, char::from(delimiter), &mut record)?;
        visit(&record)?;
        if at_end {
            return Ok(());
        }
    }
}

/// The decoder made these bytes, so they are UTF-8.
fn decoded(bytes: &[u8]) -> io::Result<&str> {
    str::from_utf8(bytes).map_err(io::Error::other)
}

/// Decoded text, and the raw text of the record that is being read.
struct Input<R> {
    text: R,
    encoding: &'static str,
    raw: Vec<u8>,
    /// The line on which `raw` starts.
    line: u64,
    after_cr: bool,
}

impl<R: BufRead> Input<R> {
    fn peek(&mut self) -> Result<&[u8], Halt> {
        self.text.fill_buf().map_err(|error| {
            if MalformedError::wrapped_in(&error).is_none() {
                return Halt::Io(error);
            }
            let message = format!(
                "It is not {} text. Set `encoding` under [file] to what the sender uses \
                 (older Excel writes \"windows-1252\"), or save the file as CSV UTF-8.",
                self.encoding
            );
            Problem::unreadable(message).at_line(self.line + line_breaks(&self.raw, false)).into()
        })
    }

    fn take(&mut self, length: usize) -> Result<(), Halt> {
        let mut taken = &self.text.fill_buf()?[..length];
        if self.raw.is_empty() {
            let blank = taken.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            if blank > 0 {
                self.line += line_breaks(&taken[..blank], self.after_cr);
                self.after_cr = taken[blank - 1] == b'\r';
                taken = &taken[blank..];
            }
        }
        self.raw.extend_from_slice(taken);
        self.text.consume(length);
        if self.raw.len() > limits::get().record_bytes {
            let message = format!(
                "The row that starts here is longer than {}. Most likely a quote opens and never closes: close it.",
                limits::size(limits::get().record_bytes)
            );
            return Err(Problem::unreadable(message).at_line(self.line).into());
        }
        Ok(())
    }

    /// Takes the whole lines that are buffered, up to the first quote. Until then there is nothing to parse but
    /// delimiters.
    fn unquoted_lines(&mut self, delimiter: u8, record: &mut Record, visit: Visit<'_>) -> Result<(), Halt> {
        self.peek()?;
        let buffer = self.text.fill_buf()?;
        let unquoted = &buffer[..memchr::memchr(b'"', buffer).unwrap_or(buffer.len()).min(limits::get().record_bytes)];
        let lines = decoded(&unquoted[..memchr::memrchr2(b'\r', b'\n', unquoted).map_or(0, |last| last + 1)])?;
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\r', b'\n', lines.as_bytes()) {
            let (line, is_cr) = (&lines[start..end], lines.as_bytes()[end] == b'\r');
            if !line.is_empty() {
                record.start(self.line);
                record.set_cells(line, memchr::memchr_iter(delimiter, line.as_bytes()).chain([line.len()]), 1);
                visit(record)?;
            }
            self.line += u64::from(is_cr || !(self.after_cr && line.is_empty()));
            (self.after_cr, start) = (is_cr, end + 1);
        }
        self.text.consume(start);
        Ok(())
    }

    fn finish(&mut self, record: &mut Record) {
        let breaks = line_breaks(&self.raw, false);
        record.start(self.line);
        record.unterminated = !matches!(self.raw.last(), Some(b'\r' | b'\n'));
        record.multiline = breaks > u64::from(!record.unterminated);
        self.line += breaks;
        self.after_cr = self.raw.last() == Some(&b'\r');
        self.raw.clear();
    }
}

/// CR, LF and CRLF are one break each.
fn line_breaks(text: &[u8], after_cr: bool) -> u64 {
    let follows_cr = |index: usize| index.checked_sub(1).map_or(after_cr, |previous| text[previous] == b'\r');
    memchr::memchr2_iter(b'\r', b'\n', text).filter(|&index| text[index] == b'\r' || !follows_cr(index)).count() as u64
}
