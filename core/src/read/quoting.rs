//! The faults of quoting that a CSV parser forgives, and the backslash form that it lacks.

use super::problem::Problem;
use super::record::{CellKind, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quotes {
    Sound,
    /// Text follows a closing quote: the quote before it was most likely meant as text.
    Stray,
    Unclosed,
}

/// Checks one record's raw text. A quote within an unquoted cell, as in `5" pipe`, is text.
pub(super) fn check(raw: &[u8], delimiter: u8) -> Quotes {
    let mut verdict = Quotes::Sound;
    let mut quotes = memchr::memchr_iter(b'"', raw);
    while let Some(opening) = quotes.next() {
        if opening > 0 && raw[opening - 1] != delimiter {
            continue;
        }
        let closing = loop {
            match quotes.next() {
                None => return Quotes::Unclosed,
                Some(doubled) if raw.get(doubled + 1) == Some(&b'"') => quotes.next(),
                Some(closing) => break closing,
            };
        };
        let next = raw[closing + 1..].iter().find(|&&byte| byte == delimiter || !matches!(byte, b' ' | b'\t'));
        if next.is_some_and(|&byte| byte != delimiter && byte != b'\r' && byte != b'\n') {
            verdict = Quotes::Stray;
        }
    }
    verdict
}

/// The rows that a record would have been, had its quotes been meant as text.
pub(super) fn unmerged(record: &Record, delimiter: u8) -> Vec<Record> {
    let mut rows = Vec::new();
    let mut row = Record::default();
    for text in record.untrimmed_texts() {
        if !text.contains(['\r', '\n']) {
            row.push(text, CellKind::Text);
            continue;
        }
        for (index, line) in text.split(['\r', '\n']).enumerate() {
            if index > 0 {
                rows.push(std::mem::take(&mut row));
            }
            line.split(char::from(delimiter)).for_each(|cell| row.push(cell, CellKind::Text));
        }
    }
    rows.push(row);
    rows
}

/// Whether the line break that ends `raw` is free of a backslash.
pub(super) fn ends_record(raw: &[u8]) -> bool {
    !raw.is_empty() && raw.iter().rev().skip(1).take_while(|&&byte| byte == b'\\').count() % 2 == 0
}

/// Cuts a record as Snowflake and Postgres's `COPY` write it.
pub(super) fn split_backslashed(raw: &str, delimiter: char, record: &mut Record) -> Result<(), Problem> {
    let (mut cell, mut kind) = (String::new(), CellKind::Text);
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        if character == delimiter {
            record.push(&cell, kind);
            cell.clear();
            kind = CellKind::Text;
            continue;
        }
        match (character, (character == '\\').then(|| characters.next())) {
            ('\r' | '\n', _) => {}
            (_, None) => cell.push(character),
            (_, Some(Some('N'))) => cell.push_str(r"\N"),
            (_, Some(Some(escaped))) => {
                kind = CellKind::Escaped;
                cell.push(unescaped(escaped));
            }
            (_, Some(None)) => {
                let message =
                    "The file ends in the middle of an escape, so it was cut short. Send the whole file again.";
                return Err(Problem::unreadable(message).at_line(record.line));
            }
        }
    }
    record.push(&cell, kind);
    Ok(())
}

fn unescaped(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{c}',
        'v' => '\u{b}',
        other => other,
    }
}
