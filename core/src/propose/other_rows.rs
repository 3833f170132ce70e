//! Rows that are not data: a control where its figure agrees with the data, else a `skip`.
//! A row that could be a damaged transaction gets neither, so that the reader refuses it.

use std::collections::BTreeSet;

use super::Remarks;
use super::answers::Use;
use super::profile::{amount, words};
use super::roles::Roles;
use super::table::{Table, is_number};
use crate::read::{SampleRow, is_totals_label};
use crate::{Amount, quoted};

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

/// The place of a cell, and the text that marks the row there.
pub(super) type Mark = (usize, String);

#[derive(Default)]
pub(super) struct OtherRows {
    pub skips: BTreeSet<Mark>,
    /// With the kind of check, and the place of its figure.
    pub controls: BTreeSet<(Mark, &'static str, usize)>,
}

pub(super) fn explain(
    table: &Table<'_>,
    roles: &Roles<'_>,
    asked_skip: Option<Mark>,
    remarks: &mut Remarks,
) -> OtherRows {
    let total = total(roles).filter(|total| table.is_whole && *total != Amount::ZERO);
    let mut explained = OtherRows { skips: asked_skip.into_iter().collect(), ..OtherRows::default() };
    for (words, doubt) in DOUBTS {
        let is_doubtful = |(_, text): &(usize, &str)| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if let Some((line, (_, text))) =
            table.data.iter().find_map(|row| Some((row.line, row.filled().find(is_doubtful)?)))
        {
            remarks.guesses.push(format!("Line {line} says {}, and is taken as a transaction. {doubt}", quoted(text)));
        }
    }
    for row in &table.others {
        let figure = |wanted: Amount| {
            row.filled().find(|(_, text)| is_number(text) && amount(text, roles.decimal_mark) == Some(wanted))
        };
        let total_at = total.and_then(figure).map(|(place, _)| place);
        let Some(mark) = mark_of(row, table, roles, total_at.is_some()) else { continue };
        let counts_rows = table.is_whole && words(&mark.1).iter().any(|word| COUNTS.contains(&word.as_str()));
        let rows_at = Amount::new(table.data.len() as i128, 0)
            .ok()
            .and_then(figure)
            .filter(|_| counts_rows)
            .map(|(place, _)| place);
        let checks = [("total", total_at, "the total"), ("rows", rows_at, "the number of rows")];
        let checks: Vec<_> =
            checks.into_iter().filter_map(|(check, place, what)| Some((check, place?, what))).collect();
        let named = if mark.1.is_empty() {
            format!("Line {}, with its blank cell,", row.line)
        } else {
            format!("The row {}", quoted(&mark.1))
        };
        for &(check, place, what) in &checks {
            if explained.controls.insert((mark.clone(), check, place)) {
                remarks.guesses.push(format!("{named} states {what}, and every file is checked against it."));
            }
        }
        if checks.is_empty() && explained.skips.insert(mark) {
            remarks.guesses.push(format!("{named} is not data, so rows like it are skipped."));
        }
    }
    explained
}

fn total(roles: &Roles<'_>) -> Option<Amount> {
    let sum = |wanted: Use| roles.column(wanted)?.amounts(roles.decimal_mark).try_fold(Amount::ZERO, Amount::plus).ok();
    let paired = || {
        sum(Use::Credit)?
            .plus(sum(Use::Debit).map(|debit| if roles.is_debit_signed { debit } else { debit.negated() })?)
            .ok()
    };
    sum(Use::Amount).filter(|_| roles.column(Use::Sign).is_none()).or_else(paired)
}

fn mark_of(row: &SampleRow, table: &Table<'_>, roles: &Roles<'_>, states_total: bool) -> Option<Mark> {
    let places = |uses: &[Use]| {
        uses.iter().filter_map(|&wanted| roles.column(wanted)).map(|profile| profile.place).collect::<Vec<_>>()
    };
    let has_money = places(&[Use::Amount, Use::Debit, Use::Credit]).iter().any(|&place| !row.text(place).is_empty());
    let blank_date = places(&[Use::Date]).first().copied().filter(|&place| row.text(place).is_empty());
    let is_unlike_data =
        |&(place, text): &(usize, &str)| !is_number(text) && table.data.iter().all(|data| data.text(place) != text);
    let is_summary = |&(_, text): &(usize, &str)| {
        is_totals_label(text) || words(text).iter().any(|word| SUMMARIES.contains(&word.as_str()))
    };
    // A first cell that is the same in all data rows is a record type, and any other type is not data.
    let is_typed = roles
        .profiles
        .first()
        .is_some_and(|first| first.distinct().len() == 1 && first.texts[0].len() <= 3 && roles.uses[0] == Use::Detail);
    let leading = row.filled().next().filter(|cell| cell.0 == 0 && (!has_money || states_total || is_typed));
    let label = row.filled().filter(is_unlike_data).find(is_summary).or(leading.filter(is_unlike_data));
    let has_date = places(&[Use::Date]).iter().any(|&place| super::dates::is_date(row.text(place)));
    match label {
        Some(cell) if !has_date || is_summary(&cell) || is_typed => Some((cell.0, cell.1.to_owned())),
        _ => blank_date.filter(|_| !has_money || states_total).map(|place| (place, String::new())),
    }
}
