//! BAI2's records and their fields, however a bank lays them out in lines.

use std::path::Path;
use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use crate::feed::{Edition, FileSettings};
use crate::read::formats::lines;
use crate::read::formats::statement::{bad_value, refusal, short_date};
use crate::read::problem::Halt;
use crate::{limits, quoted};

/// Text may hold slashes, so only a whole start of a record is taken for a second one on its line.
static NEXT_ON_THE_LINE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"/\s*(02,[^,]*,[^,]*,\d,\d{6},|03,[^,]+,([A-Z]{3})?,|16,\d{3},\d*,|(49|98|99),[+-]?\d+,\d+)|/ *88,")
        .ok()
});

/// Returns the last record's line.
pub(super) fn for_each(
    path: &Path,
    settings: &FileSettings,
    mut take: impl FnMut(&Joined) -> Result<(), Halt>,
) -> Result<u64, Halt> {
    let mut record = Joined::default();
    let mut length = None;
    lines::for_each(path, settings.encoding, |line, mut text| {
        let length = *length.get_or_insert_with(|| fixed_length(text).filter(|_| settings.edition >= Edition::THIRD));
        while !text.is_empty() {
            let end = length.and_then(|length| text.char_indices().nth(length)).map_or(text.len(), |(end, _)| end);
            record.add_line(line, &text[..end], &mut take)?;
            text = &text[end..];
        }
        Ok(())
    })?;
    if record.count > 0 {
        take(&record)?;
    }
    Ok(record.line)
}

/// The length that the file's header states, if its records are padded to that in place of line ends.
fn fixed_length(first_line: &str) -> Option<usize> {
    let length = first_line.split(',').nth(6)?.parse().ok().filter(|length| *length > 0)?;
    first_line.get(length..)?.starts_with("02,").then_some(length)
}

/// A record with its continuations, which a line break parts from it.
#[derive(Default)]
pub(super) struct Joined {
    pub line: u64,
    pub text: String,
    pub count: i128,
}

impl Joined {
    fn add_line(
        &mut self,
        line: u64,
        text: &str,
        take: &mut impl FnMut(&Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut rest = text.trim_matches(|character: char| character <= ' ');
        while !rest.is_empty() {
            let has_inner_slash = memchr::memchr(b'/', rest.as_bytes()).is_some_and(|slash| slash + 1 < rest.len());
            let next = NEXT_ON_THE_LINE.as_ref().filter(|_| has_inner_slash).and_then(|pattern| pattern.find(rest));
            let (piece, after) = next.map_or((rest, ""), |next| (&rest[..next.start()], &rest[next.start() + 1..]));
            self.add(line, piece.strip_suffix('/').unwrap_or(piece), &mut *take)?;
            rest = after.trim_ascii_start();
        }
        Ok(())
    }

    fn add(&mut self, line: u64, piece: &str, take: impl FnOnce(&Self) -> Result<(), Halt>) -> Result<(), Halt> {
        match piece.as_bytes() {
            [b'8', b'8', b',', ..] if self.count > 0 => {
                self.text.extend(["\n", &piece[3..]]);
                self.count += 1;
            }
            [b'0', b'1'..=b'3', b',', ..]
            | [b'1', b'6', b',', ..]
            | [b'4', b'9', b',', ..]
            | [b'9', b'8' | b'9', b',', ..] => {
                if self.count > 0 {
                    take(self)?;
                }
                (self.line, self.count) = (line, 1);
                piece.clone_into(&mut self.text);
            }
            // Text that ran on without an 88. If it was a record, the trailer's count will show it.
            _ if self.text.starts_with("16,") => self.text.extend([" ", piece]),
            _ => {
                return Err(refusal(
                    line,
                    format!("{} is no BAI2 record. Check that this is the right feed.", quoted(piece)),
                ));
            }
        }
        if self.text.len() > limits::get().record_bytes {
            let most = limits::size(limits::get().record_bytes);
            return Err(refusal(self.line, format!("With its continuations (88), the record is longer than {most}.")));
        }
        Ok(())
    }
}

pub(super) struct Fields<'a> {
    pub line: u64,
    pub rest: &'a str,
}

impl<'a> Fields<'a> {
    pub fn next(&mut self) -> &'a str {
        let end = self.rest.bytes().position(|byte| matches!(byte, b',' | b'\n')).unwrap_or(self.rest.len());
        let field = self.rest[..end].trim_ascii();
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        field
    }

    pub fn skip(&mut self, fields: i128) -> &mut Self {
        for _ in 0..fields.min(self.rest.len() as i128) {
            self.next();
        }
        self
    }

    pub fn number(&mut self) -> Result<Option<i128>, Halt> {
        let text = self.next();
        let number = (!text.is_empty()).then(|| text.parse::<i64>().map(i128::from));
        number
            .transpose()
            .map_err(|_| bad_value(self.line, text, "is no whole number, as BAI2's amounts and counts are"))
    }

    /// Passes over a funds type and the fields that it adds. Returns the value date, if that is one of them.
    pub fn funds(&mut self) -> Result<Option<NaiveDate>, Halt> {
        match self.next() {
            "" | "0" | "1" | "2" | "Z" => {}
            "S" => drop(self.skip(3)),
            "V" => return Ok([short_date(self.next()), short_date(self.next())][0]),
            "D" => {
                let distributions = self.number()?.unwrap_or_default();
                self.skip(2 * distributions);
            }
            other => return Err(bad_value(self.line, other, "is no funds type")),
        }
        Ok(None)
    }

    /// A line of summaries may end before its last one's empty fields.
    pub fn is_at_a_code(&self) -> bool {
        let mut ahead = Fields { ..*self };
        Some(ahead.next()).is_some_and(|field| field.len() == 3 && field.bytes().all(|byte| byte.is_ascii_digit()))
    }
}
