//! Which of a sample's rows are titles, the header, data, and the rest.

use std::collections::BTreeSet;

use super::answers::{Answers, RowUse};
use super::dates::is_date;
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
    /// The lines of those that were adopted unasked.
    pub payees: BTreeSet<u64>,
    pub is_whole: bool,
}

impl<'a> Table<'a> {
    pub fn find(sample: &'a Sample, answers: &Answers, payees: BTreeSet<u64>) -> Self {
        let rows = &sample.rows[..];
        let below_named_header = answers.header_line.map(|line| rows.partition_point(|row| row.line <= line));
        let date = date_place(&rows[below_named_header.unwrap_or(0)..]);
        let is_labelled =
            |row: &SampleRow| row.filled().any(|(_, text)| is_totals_label(text) || is_balance_label(text));
        let header = match below_named_header {
            Some(below) => below.checked_sub(1),
            None => find_header(rows, |row| has_figures(row, date) && !is_labelled(row)),
        };
        let is_data = |row: &&SampleRow| {
            has_figures(row, date)
                && match answers.rows.get(&row.line) {
                    Some(chosen) => *chosen == RowUse::Data,
                    None => !is_labelled(row) || payees.contains(&row.line),
                }
        };
        let is_kept = |row: &&SampleRow| {
            answers.skip.as_ref().is_none_or(|(place, text)| !row.text(*place).eq_ignore_ascii_case(text))
        };
        let (data, others): (Vec<_>, _) =
            rows[header.map_or(0, |header| header + 1)..].iter().filter(is_kept).partition(is_data);
        Self {
            titles: &rows[..header.unwrap_or(0)],
            header: header.map(|header| &rows[header]),
            adopted: data.iter().copied().filter(|row| is_labelled(row)).collect(),
            data,
            others,
            payees,
            is_whole: sample.is_whole,
        }
    }

    pub fn width(&self) -> usize {
        let rows = self.data.iter().chain(&self.header);
        rows.filter_map(|row| row.filled().next_back()).map(|(place, _)| place + 1).max().unwrap_or(0)
    }
}

/// The fullest row of names that leads to data. A title row with a date and a number looks like data too.
fn find_header(rows: &[SampleRow], is_data: impl Fn(&SampleRow) -> bool) -> Option<usize> {
    let widest = rows.iter().filter(|row| is_data(row)).map(SampleRow::width).max().unwrap_or(0);
    let data = (0..rows.len()).filter(|&index| is_data(&rows[index]) && rows[index].width() * 2 > widest);
    let mut starts: Vec<usize> = data.take(DATA_LIKE_TITLES + 1).collect();
    starts.extend(starts.is_empty().then_some(rows.len()));
    let headers = starts.into_iter().filter_map(|first| {
        let needed_cells = rows.get(first).map_or(0, |row| row.filled().count());
        rows[..first].iter().rposition(|row| {
            let names = row.filled().filter(|(_, text)| !is_number(text) && !is_date(text)).count();
            names > 1 && names * 3 >= needed_cells * 2 && names * 4 >= row.filled().count() * 3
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
        && row.filled().any(|(place, text)| Some(place) != date && is_number(text))
}

/// A word for a balance and one for which end it is, and nothing else: "Opening balance", "Endsaldo".
fn is_balance_label(text: &str) -> bool {
    const BALANCES: [&str; 4] = ["balance", "saldo", "solde", "kontostand"];
    const ENDS: &str = "opening closing beginning ending broughtforward carriedforward anfangs end alter neuer begin \
                        eind initial final inicial iniziale finale ancien nouveau";
    let letters = crate::wording::bare_words(text).replace(' ', "");
    let mut ends = BALANCES.iter().filter_map(|word| letters.strip_prefix(word).or(letters.strip_suffix(word)));
    ends.any(|end| ENDS.split(' ').any(|known| known == end))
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
