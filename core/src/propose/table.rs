//! Which of a sample's rows are titles, the header, data, and the rest.

use std::collections::BTreeMap;

use super::answers::{Answers, RowUse};
use super::dates::is_date;
use super::mark::Says;
use super::status::Kept;
use super::vocabulary::{TURNOVER, is_balance_label};
use crate::read::{Sample, SampleRow, is_totals_label};
use crate::value::number::NumberError;
use crate::value::{currency, number};

const DATA_LIKE_TITLES: usize = 3;

pub(super) struct Table<'a> {
    pub titles: &'a [SampleRow],
    pub header: Option<&'a SampleRow>,
    pub data: Vec<&'a SampleRow>,
    /// Below the header, but not like the data.
    pub others: Vec<&'a SampleRow>,
    /// Data, though their words say otherwise.
    pub adopted: Vec<&'a SampleRow>,
    /// By their lines, the rows that a first look has shown to be data, or none.
    pub second_thoughts: BTreeMap<u64, bool>,
    pub kept: Vec<Kept>,
    pub is_whole: bool,
}

impl<'a> Table<'a> {
    pub fn find(sample: &'a Sample, answers: &Answers, second_thoughts: BTreeMap<u64, bool>, kept: Vec<Kept>) -> Self {
        let rows = &sample.rows[..];
        let below_named_header = answers.header_line.map(|line| rows.partition_point(|row| row.line <= line));
        let date = date_place(&rows[below_named_header.unwrap_or(0)..]);
        let is_labelled = |row: &SampleRow| {
            row.filled()
                .any(|(place, text)| (is_sum_label(text) || is_balance_label(text)) && !is_usual(rows, place, text))
        };
        let header = match below_named_header {
            Some(below) => below.checked_sub(1),
            None => find_header(rows, date, |row| has_figures(row, date) && !is_labelled(row)),
        };
        let is_data = |row: &&SampleRow| {
            has_figures(row, date)
                && match answers.rows.get(&row.line) {
                    Some(chosen) => *chosen == RowUse::Data,
                    None => second_thoughts.get(&row.line).copied().unwrap_or_else(|| !is_labelled(row)),
                }
        };
        let is_kept = |row: &&SampleRow| {
            answers.skip.as_ref().is_none_or(|(place, text)| !row.text(*place).eq_ignore_ascii_case(text))
                && !kept.iter().any(|kept| kept.leaves_out(row))
        };
        let (data, others): (Vec<_>, _) =
            rows[header.map_or(0, |header| header + 1)..].iter().filter(is_kept).partition(is_data);
        Self {
            titles: &rows[..header.unwrap_or(0)],
            header: header.map(|header| &rows[header]),
            adopted: data.iter().copied().filter(|row| is_labelled(row)).collect(),
            data,
            others,
            second_thoughts,
            kept,
            is_whole: sample.is_whole,
        }
    }

    pub fn width(&self) -> usize {
        let filled = |row: &SampleRow| row.filled().next_back().map_or(0, |(place, _)| place + 1);
        let Some(header) = self.header else {
            let shared = self.data.iter().map(|row| row.width()).min();
            return self.data.iter().map(|row| filled(row)).chain(shared).max().unwrap_or(0);
        };
        let widest = self.data.iter().map(|row| filled(row)).chain([filled(header)]).max().unwrap_or(0);
        // Where only a few rows run on past the header, a value in them holds the delimiter.
        let longer = self.data.iter().filter(|row| filled(row) > header.width()).count();
        if longer * 2 > self.data.len() { widest } else { widest.min(header.width()) }
    }
}

/// The fullest row of names that leads to data. A title row with a date and a number looks like data too.
fn find_header(rows: &[SampleRow], date: Option<usize>, is_data: impl Fn(&SampleRow) -> bool) -> Option<usize> {
    let widest = rows.iter().filter(|row| is_data(row)).map(SampleRow::width).max().unwrap_or(0);
    let data = (0..rows.len()).filter(|&index| is_data(&rows[index]) && rows[index].width() * 2 > widest);
    let mut starts: Vec<usize> = data.take(DATA_LIKE_TITLES + 1).collect();
    starts.extend(starts.is_empty().then_some(rows.len()));
    let headers = starts.into_iter().filter_map(|first| {
        let needed_cells = rows.get(first).map_or(0, |row| row.filled().count());
        rows[..first].iter().rposition(|row| {
            let names = row.filled().filter(|(_, text)| !is_number(text) && !is_date(text)).count();
            let is_dated = date.is_some_and(|date| is_date(row.text(date)));
            !is_dated && names > 1 && names * 3 >= needed_cells * 2 && names * 4 >= row.filled().count() * 3
        })
    });
    headers.rev().max_by_key(|&header| rows[header].filled().count())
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
        && row.filled().any(|(place, text)| Some(place) != date && (is_number(text) || date.is_some() && text == "--"))
}

/// "Total", "Summe 21.12.2026" or "Turnover", and nothing else.
pub(super) fn is_sum_label(text: &str) -> bool {
    const LONGEST: usize = 60;
    let lasting = || Says::lastingly(text);
    text.len() <= LONGEST
        && (is_totals_label(text)
            || Some(lasting()).is_some_and(|label| is_totals_label(label.text()) || TURNOVER.has(label.text())))
}

/// Whether most rows say it there, as with a payment method that is called "Balance".
fn is_usual(rows: &[SampleRow], place: usize, text: &str) -> bool {
    let first = &rows[..rows.len().min(200)];
    first.iter().filter(|row| row.text(place) == text).count() * 2 > first.len()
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
