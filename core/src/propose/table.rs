//! Which of a sample's rows are titles, the header, data, and the rest.

use super::dates::is_date;
use crate::read::{Sample, SampleRow, is_totals_label};
use crate::value::number::NumberError;
use crate::value::{currency, number};

pub(super) struct Table<'a> {
    pub titles: &'a [SampleRow],
    pub header: Option<&'a SampleRow>,
    pub data: Vec<&'a SampleRow>,
    /// Below the header, but not like the data.
    pub others: Vec<&'a SampleRow>,
    pub is_whole: bool,
}

impl<'a> Table<'a> {
    pub fn find(sample: &'a Sample, skip: Option<&(usize, String)>) -> Self {
        let rows = &sample.rows[..];
        let date = date_place(rows);
        let widest = rows.iter().filter(|row| has_figures(row, date)).map(SampleRow::width).max().unwrap_or(0);
        let is_data = |row: &SampleRow| {
            has_figures(row, date) && !row.filled().any(|(_, text)| is_totals_label(text) || is_balance_label(text))
        };
        let first = rows.iter().position(|row| is_data(row) && row.width() * 2 > widest).unwrap_or(rows.len());
        let needed_cells = rows.get(first).map_or(0, |row| row.filled().count());
        let is_header = |row: &SampleRow| {
            let names = row.filled().filter(|(_, text)| !is_number(text) && !is_date(text)).count();
            names > 1 && names * 3 >= needed_cells * 2 && names * 4 >= row.filled().count() * 3
        };
        let header = rows[..first].iter().rposition(is_header);
        let is_kept = |row: &&SampleRow| skip.is_none_or(|(place, text)| !row.text(*place).eq_ignore_ascii_case(text));
        let (data, others) =
            rows[header.map_or(0, |header| header + 1)..].iter().filter(is_kept).partition(|row| is_data(row));
        Self {
            titles: &rows[..header.unwrap_or(0)],
            header: header.map(|header| &rows[header]),
            data,
            others,
            is_whole: sample.is_whole,
        }
    }

    pub fn width(&self) -> usize {
        let rows = self.data.iter().chain(&self.header);
        rows.filter_map(|row| row.filled().next_back()).map(|(place, _)| place + 1).max().unwrap_or(0)
    }
}

/// The place that holds a date in the most rows, if it does in at least a quarter of those with a number.
fn date_place(rows: &[SampleRow]) -> Option<usize> {
    let rows = &rows[..rows.len().min(2_000)];
    let width = rows.iter().map(SampleRow::width).max()?;
    let dated_rows = |place: usize| rows.iter().filter(|row| has_figures(row, Some(place))).count();
    let (count, place) = (0..width).rev().map(|place| (dated_rows(place), place)).max_by_key(|(count, _)| *count)?;
    let wide_rows = rows.iter().filter(|row| row.width() * 2 > width && has_figures(row, None)).count();
    (count > 0 && count * 4 >= wide_rows).then_some(place)
}

fn has_figures(row: &SampleRow, date: Option<usize>) -> bool {
    date.is_none_or(|date| is_date(row.text(date)))
        && row.filled().any(|(place, text)| Some(place) != date && is_number(text))
}

fn is_balance_label(text: &str) -> bool {
    const LABELS: [&str; 6] = [
        "opening balance",
        "closing balance",
        "beginning balance",
        "ending balance",
        "balance brought forward",
        "balance carried forward",
    ];
    LABELS.iter().any(|label| label.eq_ignore_ascii_case(text))
}

pub(super) fn is_number(text: &str) -> bool {
    // `VND-4182` is more likely a vendor than a debt in dong.
    if text.starts_with(char::is_alphabetic) && !text.contains(['.', ',', '$', ' ']) {
        return false;
    }
    match number::parse(text, None) {
        Ok(number) => number.marks.iter().flatten().all(|mark| !currency::meanings(mark).is_empty()),
        Err(error) => error == NumberError::Ambiguous,
    }
}
