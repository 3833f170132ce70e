//! The faults of quoting that a CSV parser forgives, and the backslash form that it lacks.

use super::record::{CellKind, Record};
use crate::read::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Quotes {
    Sound,
    /// Text follows a closing quote: the quote before it was most likely meant as text.
    Stray,
    Unclosed,
}

/// Where each quoted cell opens and closes. A quote within an unquoted cell, as in `5" pipe`, is text.
fn quoted_cells(raw: &[u8], delimiter: u8) -> impl Iterator<Item = (usize, Option<usize>)> {
    let mut quotes = memchr::memchr_iter(b'"', raw);
    std::iter::from_fn(move || {
        let opening = quotes.find(|&quote| quote == 0 || [delimiter, b'\r', b'\n'].contains(&raw[quote - 1]))?;
        loop {
            match quotes.next() {
                Some(doubled) if raw.get(doubled + 1) == Some(&b'"') => quotes.next(),
                closing => return Some((opening, closing)),
            };
        }
    })
}

/// Checks one record's raw text.
pub(in crate::read) fn check(raw: &[u8], delimiter: u8) -> Quotes {
    let mut verdict = Quotes::Sound;
    for (_, closing) in quoted_cells(raw, delimiter) {
        let Some(closing) = closing else { return Quotes::Unclosed };
        let next = raw[closing + 1..].iter().find(|&&byte| byte == delimiter || !matches!(byte, b' ' | b'\t'));
        if next.is_some_and(|&byte| byte != delimiter && byte != b'\r' && byte != b'\n') {
            verdict = Quotes::Stray;
        }
    }
    verdict
}

/// Just after the last line break that is not within quotes.
pub(in crate::read) fn end_of_quoted_records(text: &[u8], delimiter: u8) -> usize {
    let quoted: Vec<_> = quoted_cells(text, delimiter).collect();
    let is_free = |at: &usize| {
        let before = quoted[..quoted.partition_point(|(opening, _)| opening < at)].last();
        before.is_none_or(|(_, closing)| closing.is_some_and(|closing| closing < *at))
    };
    memchr::memchr2_iter(b'\r', b'\n', text).rfind(is_free).map_or(0, |last| last + 1)
}

pub(in crate::read) fn end_of_backslashed_records(text: &[u8]) -> usize {
    memchr::memchr2_iter(b'\r', b'\n', text).rfind(|&at| ends_record(&text[..=at])).map_or(0, |last| last + 1)
}

/// The rows that a record would have been, had its quotes been meant as text.
pub(in crate::read) fn unmerged(record: &Record, delimiter: u8) -> Vec<Record> {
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
pub(in crate::read) fn ends_record(raw: &[u8]) -> bool {
    !raw.is_empty() && raw.iter().rev().skip(1).take_while(|&&byte| byte == b'\\').count() % 2 == 0
}

/// Cuts a record as Snowflake and Postgres's `COPY` write it.
pub(in crate::read) fn split_backslashed(raw: &str, delimiter: char, record: &mut Record) -> Result<(), Problem> {
    let mut cell = String::new();
    let mut kind = CellKind::Text;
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
