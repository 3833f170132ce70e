//! Typed values and their one canonical text.

pub mod currency;
pub mod date;
pub mod money;
pub mod months;
pub mod number;

use std::borrow::Cow;
use std::fmt::{self, Write as _};

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};
use money::Amount;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Null,
    Text(Cow<'a, str>),
    Decimal(Amount),
    Integer(i64),
    Date(NaiveDate),
    /// In UTC where the file gave an offset, else as written.
    Timestamp {
        at: NaiveDateTime,
        utc: bool,
    },
}

impl Value<'_> {
    pub fn write_canonical(&self, out: &mut String) {
        match self {
            Self::Null => {}
            Self::Text(text) => out.push_str(text),
            Self::Decimal(amount) => amount.write_canonical(out),
            Self::Integer(number) => out.push_str(itoa::Buffer::new().format(*number)),
            Self::Date(date) => write_date(*date, out),
            Self::Timestamp { at, utc } => {
                write_date(at.date(), out);
                // Writing to a `String` cannot fail.
                let _ = write!(out, "T{:02}:{:02}:{:02}", at.hour(), at.minute(), at.second());
                if at.nanosecond() != 0 {
                    let _ = write!(out, ".{:06}", at.nanosecond() / 1_000);
                }
                out.extend(utc.then_some('Z'));
            }
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn into_owned(self) -> Value<'static> {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => Value::Text(Cow::Owned(text.into_owned())),
            Self::Decimal(amount) => Value::Decimal(amount),
            Self::Integer(number) => Value::Integer(number),
            Self::Date(date) => Value::Date(date),
            Self::Timestamp { at, utc } => Value::Timestamp { at, utc },
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_canonical(&mut text);
        formatter.pad(&text)
    }
}

/// `2026-05-30`. It runs twice a row, and chrono's formatter would cost more than the hash.
pub fn write_date(date: NaiveDate, out: &mut String) {
    let digit = |number: u32, place: u32| b'0' + (number / place % 10) as u8;
    let year = date.year().unsigned_abs();
    let month = date.month();
    let day = date.day();
    let ascii = [
        digit(year, 1000),
        digit(year, 100),
        digit(year, 10),
        digit(year, 1),
        b'-',
        digit(month, 10),
        digit(month, 1),
        b'-',
        digit(day, 10),
        digit(day, 1),
    ];
    out.push_str(str::from_utf8(&ascii).unwrap_or_default());
}

#[inline]
pub(crate) fn is_printable_ascii(text: &str) -> bool {
    !has_byte(text, |byte| !(b' '..=b'~').contains(&byte))
}

/// Sixteen at a time, so that even a short text takes vector instructions.
#[inline(always)]
pub(crate) fn has_byte(text: &str, is_it: impl Fn(u8) -> bool + Copy) -> bool {
    let among = |bytes: &[u8; 16]| bytes.iter().fold(false, |found, &byte| found | is_it(byte));
    match text.as_bytes().last_chunk() {
        Some(last) => among(last) || text.as_bytes().as_chunks().0.iter().any(among),
        None => text.bytes().any(is_it),
    }
}

/// NFC, no-break spaces as spaces, line breaks as LF, trimmed.
#[inline]
pub fn canonical_text(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) {
        return Cow::Borrowed(text.trim_ascii());
    }
    let text = text.trim();
    let plain = |character: char| match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ' ',
        '\r' => '\n',
        other => other,
    };
    Cow::Owned(text.replace("\r\n", "\n").nfc().map(plain).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_has_one_spelling() {
        assert_eq!(canonical_text("\u{a0} cafe\u{301}\u{202f}a\r\nb\rc\t"), "café a\nb\nc");
    }
}
