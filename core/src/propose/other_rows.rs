//! Rows that are not data: a control where one states the total or the count, else a `skip`.
//! A row that could be a damaged transaction gets neither, so that the reader refuses it.

use std::collections::BTreeSet;

use super::answers::{Answers, Remarks, RowUse, Use};
use super::dates::is_date;
use super::mark::{Mark, Says};
use super::profile::{amount, words};
use super::roles::Roles;
use super::table::{Table, is_number};
use crate::read::{SampleRow, is_totals_label, is_within_a_percent};
use crate::{Amount, listed, quoted};

const COUNTS: &[&str] = &["rows", "records", "count", "lines", "trailer", "footer", "t", "trl"];
const DOUBTS: [(&[&str], &str); 2] = [
    (
        &["payout", "merchantpayout", "transfer"],
        "If it only pays out the other rows, it must be skipped, or it will cancel or double them.",
    ),
    (
        &["failed", "declined", "denied", "pending", "cancelled", "canceled", "void"],
        "If no money moved, such rows must be skipped.",
    ),
];
const SUMMARIES: &[&str] = &["total", "totals", "subtotal", "sum", "summe", "balance", "saldo", "solde", "kontostand"];

const BALANCE_WORDS: &[&str] = &["balance", "saldo", "solde", "kontostand"];
/// Of those outside the data, so many are searched for balances.
const BALANCE_ROWS: usize = 60;
/// Of the rows that no rule explains.
const OFFERED_ROWS: usize = 10;

/// A row that is unlike the data, and what is done with rows like it.
#[derive(Debug)]
pub struct RowRule {
    pub line: u64,
    pub cells: String,
    pub proposed: RowUse,
    pub chosen: RowUse,
    pub words: String,
}

pub(super) struct Control {
    pub mark: Mark,
    pub check: &'static str,
    pub place: usize,
    /// Its cells stand under the headers, so they move with them.
    pub is_aligned: bool,
}

#[derive(Default)]
pub(super) struct OtherRows {
    /// Each with whether its row stands above the header.
    pub skips: Vec<(Mark, bool)>,
    pub controls: Vec<Control>,
    pub rules: Vec<RowRule>,
}

/// The lines that say "Total" as a payee would: dated, the sum of nothing, and not closing the table.
pub(super) fn payees(table: &Table<'_>, roles: &Roles<'_>) -> BTreeSet<u64> {
    let is_payee = |row: &&&SampleRow| {
        let Some(figure) = roles.amount_of(row).filter(|_| is_dated(row, roles) && has_totals_label(row)) else {
            return false;
        };
        let last_total = table.others.iter().rev().find(|other| other.line < row.line && has_totals_label(other));
        let sum_between = |first: u64, last: u64| {
            roles.sum(table.data.iter().copied().filter(|data| (first..last).contains(&data.line)))
        };
        let total = sum_between(0, u64::MAX);
        let sums = [total, sum_between(0, row.line), sum_between(last_total.map_or(0, |other| other.line), row.line)];
        let outweighs = table
            .data
            .iter()
            .all(|data| roles.amount_of(data).is_none_or(|amount| amount.magnitude() < figure.magnitude()));
        let is_last = table.data.len() > 1 && table.data.iter().all(|data| data.line < row.line);
        let closes = is_last && (outweighs || total.is_some_and(|total| is_within_a_percent(figure, total)));
        let lacks_cells =
            roles.profiles.iter().any(|profile| profile.is_complete() && row.text(profile.place).is_empty());
        !(closes || lacks_cells || sums.into_iter().flatten().any(|sum| sum.magnitude() == figure.magnitude()))
    };
    table.others.iter().filter(is_payee).map(|row| row.line).collect()
}

fn has_totals_label(row: &SampleRow) -> bool {
    row.filled().any(|(_, text)| is_totals_label(Says::lastingly(text).text()))
}

fn is_dated(row: &SampleRow, roles: &Roles<'_>) -> bool {
    roles.date_place().is_some_and(|place| is_date(row.text(place)))
}

pub(super) fn explain(table: &Table<'_>, roles: &Roles<'_>, answers: &Answers, remarks: &mut Remarks) -> OtherRows {
    mention_doubtful_words(table, remarks);
    let sample = Sample {
        table,
        roles,
        total: roles.sum(table.data.iter().copied()).filter(|total| table.is_whole && *total != Amount::ZERO),
    };
    let asked = answers.skip.iter().map(|(place, text)| (Mark(vec![(*place, Says::Exactly(text.clone()))]), false));
    let mut explained = OtherRows { skips: asked.collect(), ..OtherRows::default() };
    let mut marks = Vec::new();
    let balances = sample.balances();
    let states_a_balance = |row: &SampleRow| balances.iter().any(|(line, ..)| *line == row.line);
    let data_like_titles = table
        .titles
        .iter()
        .filter(|row| is_dated(row, roles) && roles.amount_of(row).is_some() || states_a_balance(row));
    for row in data_like_titles.chain(table.others.iter().copied()).chain(table.adopted.iter().copied()) {
        if marks.iter().any(|mark: &Mark| mark.matches(row)) {
            continue;
        }
        let is_title = table.header.is_some_and(|header| row.line < header.line);
        let any_words = || row.filled().find(|(_, text)| !is_number(text) && !is_date(text));
        let proposed_mark =
            if is_title || states_a_balance(row) { Mark::of(row, any_words(), roles) } else { sample.mark_of(row) };
        let mark = proposed_mark.clone().or_else(|| Mark::of(row, any_words(), roles));
        let mut checks = mark.as_ref().map(|mark| sample.checks(row, mark)).unwrap_or_default();
        if states_a_balance(row) {
            checks = balances
                .iter()
                .filter(|(line, ..)| *line == row.line)
                .map(|&(_, check, place)| (check, place))
                .collect();
        }
        let proposed = match (&proposed_mark, &checks[..]) {
            _ if table.payees.contains(&row.line) => RowUse::Data,
            (None, _) => RowUse::Data,
            (_, []) => RowUse::Skip,
            _ => RowUse::Check,
        };
        let chosen = answers.rows.get(&row.line).copied().unwrap_or(proposed);
        if chosen == RowUse::Check && checks.is_empty() {
            checks.extend(sample.figure_place(row).map(|place| ("total", place)));
        }
        let (chosen, words) = match (mark.filter(|_| chosen != RowUse::Data), &checks[..]) {
            (None, _) if explained.rules.len() >= OFFERED_ROWS && !answers.rows.contains_key(&row.line) => continue,
            (None, _) => (RowUse::Data, "It is read as a transaction.".to_owned()),
            (Some(mark), [_, ..]) if chosen == RowUse::Check => {
                let what = checks.iter().map(|(check, _)| match *check {
                    "total" => "the total",
                    "opening" => "the opening balance",
                    "closing" => "the closing balance",
                    _ => "the number of rows",
                });
                let words = format!(
                    "The row where {} states {}, and every file is checked against it.",
                    mark.in_words(roles),
                    what.collect::<Vec<_>>().join(" and ")
                );
                explained.controls.extend(checks.iter().map(|&(check, place)| Control {
                    mark: mark.clone(),
                    check,
                    place,
                    is_aligned: !is_title && sample.is_aligned(row, place),
                }));
                marks.push(mark);
                (RowUse::Check, words)
            }
            (Some(mark), _) => {
                let words = format!("Rows where {} are skipped.", mark.in_words(roles));
                explained.skips.push((mark.clone(), is_title));
                marks.push(mark);
                (RowUse::Skip, words)
            }
        };
        explained.rules.push(RowRule { line: row.line, cells: row.shown(), proposed, chosen, words });
    }
    remarks.warnings.extend(sample.wrong_total());
    explained
}

fn mention_doubtful_words(table: &Table<'_>, remarks: &mut Remarks) {
    for (words, doubt) in DOUBTS {
        let is_doubtful = |(_, text): &(usize, &str)| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if let Some((line, (_, text))) =
            table.data.iter().find_map(|row| Some((row.line, row.filled().find(is_doubtful)?)))
        {
            remarks.guesses.push(format!("Line {line} says {}, and is taken as a transaction. {doubt}", quoted(text)));
        }
    }
}

struct Sample<'a> {
    table: &'a Table<'a>,
    roles: &'a Roles<'a>,
    /// Of the data, if all of it was seen.
    total: Option<Amount>,
}

impl Sample<'_> {
    fn place_of(&self, row: &SampleRow, wanted: Option<Amount>) -> Option<usize> {
        let is_it = |(_, text): &(usize, &str)| {
            is_number(text) && wanted.is_some() && amount(text, self.roles.decimal_mark) == wanted
        };
        let places: Vec<usize> = row.filled().filter(is_it).map(|(place, _)| place).collect();
        self.roles.money_places().into_iter().find(|place| places.contains(place)).or(places.first().copied())
    }

    /// Two figures outside the data that differ by exactly its total: each with its line, its check and its place.
    fn balances(&self) -> Vec<(u64, &'static str, usize)> {
        let Some(total) = self.total.filter(|_| self.roles.has_one_currency()) else { return Vec::new() };
        let rows: Vec<&SampleRow> =
            self.table.titles.iter().chain(self.table.others.iter().copied()).take(BALANCE_ROWS).collect();
        let label = |row: &SampleRow| {
            row.filled().find(|(_, text)| !is_number(text) && !is_date(text)).map(|(_, text)| Says::lastingly(text))
        };
        let has_own_label = |row: &&&SampleRow| {
            label(row).is_some() && rows.iter().filter(|other| label(other) == label(row)).count() == 1
        };
        let figures = rows.iter().filter(has_own_label).flat_map(|row| {
            let numbers = row.filled().filter(|(_, text)| is_number(text) && !is_date(text));
            numbers.filter_map(move |(place, text)| Some((*row, place, amount(text, self.roles.decimal_mark)?)))
        });
        let figures: Vec<_> = figures.collect();
        let says_balance = |row: &SampleRow| {
            row.filled()
                .flat_map(|(_, text)| words(text))
                .any(|word| BALANCE_WORDS.iter().any(|part| word.contains(part)))
        };
        let pairs = figures.iter().flat_map(|opening| figures.iter().map(move |closing| (opening, closing)));
        // Any zero and a totals row would fit, so from zero the words must say so too.
        let fitting = pairs.filter(|(opening, closing)| {
            opening.2.plus(total) == Ok(closing.2)
                && (opening.2 != Amount::ZERO && closing.2 != Amount::ZERO
                    || says_balance(opening.0) && says_balance(closing.0))
        });
        let best = fitting.min_by_key(|(opening, closing)| (!says_balance(opening.0), !says_balance(closing.0)));
        best.map(|(opening, closing)| {
            vec![(opening.0.line, "opening", opening.1), (closing.0.line, "closing", closing.1)]
        })
        .unwrap_or_default()
    }

    /// Where a total would stand: under the amounts, or alone.
    fn figure_place(&self, row: &SampleRow) -> Option<usize> {
        let figures: Vec<usize> = row.filled().filter(|(_, text)| is_number(text)).map(|(place, _)| place).collect();
        let under_amounts =
            self.roles.column(Use::Amount).map(|profile| profile.place).filter(|place| figures.contains(place));
        under_amounts.or(figures.first().copied().filter(|_| figures.len() == 1))
    }

    fn is_aligned(&self, row: &SampleRow, place: usize) -> bool {
        self.table.header.is_some_and(|header| {
            row.width() >= header.width() || place > 1 && self.roles.money_places().contains(&place)
        })
    }

    /// The rows that call themselves a total, and have a figure.
    fn totals_rows(&self) -> impl Iterator<Item = &SampleRow> {
        self.table
            .others
            .iter()
            .copied()
            .filter(|row| has_totals_label(row) && row.filled().any(|(_, text)| is_number(text)))
    }

    /// Whether a figure of the row is a sum that the sample bears out, though perhaps not one that a control checks.
    fn is_borne_out(&self, row: &SampleRow) -> bool {
        let columns = self.roles.profiles.iter().filter(|profile| self.roles.money_places().contains(&profile.place));
        let sums = columns
            .filter_map(|profile| profile.amounts(self.roles.decimal_mark).try_fold(Amount::ZERO, Amount::plus).ok());
        sums.chain(self.total)
            .any(|sum| [sum, sum.negated()].into_iter().any(|sum| self.place_of(row, Some(sum)).is_some()))
    }

    /// The one totals row of a sample in one currency, if nothing shows that it means something else.
    fn only_total(&self) -> Option<&SampleRow> {
        let [row] = self.totals_rows().collect::<Vec<_>>()[..] else { return None };
        let is_plain = self.roles.has_one_currency() && self.roles.column(Use::Amount).is_some();
        Some(row).filter(|row| is_plain && !self.is_borne_out(row) && !self.counts_rows(row))
    }

    fn counts_rows(&self, row: &SampleRow) -> bool {
        row.filled().flat_map(|(_, text)| words(text)).any(|word| COUNTS.contains(&word.as_str()))
    }

    /// Each kind of check that the row allows, with the place of its figure.
    fn checks(&self, row: &SampleRow, mark: &Mark) -> Vec<(&'static str, usize)> {
        if self.table.others.iter().filter(|other| mark.matches(other)).count() > 1 {
            return Vec::new();
        }
        let is_only_total = self.only_total().is_some_and(|only| only.line == row.line);
        let total_at = self.place_of(row, self.total).or(self.figure_place(row).filter(|_| is_only_total));
        let row_count =
            Amount::new(self.table.data.len() as i128, 0).ok().filter(|_| self.table.is_whole && self.counts_rows(row));
        let checks =
            [("total", total_at.filter(|_| self.roles.has_one_currency())), ("rows", self.place_of(row, row_count))];
        checks.into_iter().filter_map(|(check, place)| Some((check, place?))).collect()
    }

    fn wrong_total(&self) -> Option<String> {
        let total = self.total.filter(|_| self.roles.has_one_currency())?;
        let rows: Vec<&SampleRow> = self.totals_rows().filter(|row| !self.counts_rows(row)).collect();
        let are_subtotals = self.roles.sum(rows.iter().copied()) == Some(total);
        let last = rows.last().filter(|_| !are_subtotals && !rows.iter().any(|row| self.is_borne_out(row)))?;
        let figures = last.filled().map(|(_, text)| text).filter(|text| is_number(text));
        Some(format!(
            "Line {} gives the total as {}, but the rows come to {total}. The sample lacks rows, or its amounts or \
             signs are misread.",
            last.line,
            listed(figures)
        ))
    }

    fn mark_of(&self, row: &SampleRow) -> Option<Mark> {
        let Self { table, roles, .. } = self;
        let has_money = roles.money_places().iter().any(|&place| row.text(place).contains(char::is_numeric));
        let states_total = self.place_of(row, self.total).is_some();
        let is_unlike_data =
            |&(place, text): &(usize, &str)| !is_number(text) && table.data.iter().all(|data| data.text(place) != text);
        let is_summary = |&(_, text): &(usize, &str)| {
            is_totals_label(text) || words(text).iter().any(|word| SUMMARIES.contains(&word.as_str()))
        };
        // A first cell that is the same in all data rows is a record type, and any other type is not data.
        let is_typed = roles.profiles.first().is_some_and(|first| {
            first.distinct().len() == 1 && first.texts[0].len() <= 3 && roles.uses[0] == Use::Detail
        });
        let leading = row
            .filled()
            .find(|(_, text)| !is_number(text))
            .filter(|cell| !has_money || states_total || cell.0 == 0 && is_typed);
        let label = row.filled().find(is_summary).or(leading.filter(is_unlike_data));
        let lacks_date = roles.date_place().is_some_and(|place| row.text(place).is_empty());
        let is_explained = match label {
            Some(cell) => !is_dated(row, roles) || is_summary(&cell) || is_typed,
            None => lacks_date && (!has_money || states_total),
        };
        Mark::of(row, label, roles).filter(|_| is_explained)
    }
}
