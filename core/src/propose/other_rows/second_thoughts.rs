//! Rows that are not what their looks suggest: a payee who is called "Total", or a balance among the amounts.

use std::collections::BTreeMap;

use super::{is_dated, moneyless_mark};
use crate::Amount;
use crate::propose::answers::{Answers, Offer, Question, Remarks, RowUse, Use, row_field};
use crate::propose::roles::Roles;
use crate::propose::table::{Table, is_sum_label};
use crate::propose::vocabulary::{BALANCE, TURNOVER};
use crate::read::{SampleRow, is_within_a_percent};

/// By their lines, whether they are data.
pub(in crate::propose) fn second_thoughts(
    table: &Table<'_>,
    roles: &Roles<'_>,
    answers: &Answers,
    remarks: &mut Remarks,
) -> BTreeMap<u64, bool> {
    let payees = table.others.iter().filter(|row| is_payee(row, table, roles)).map(|row| (row.line, true));
    let moneyless = table.data.iter().filter(|row| moneyless_mark(row, roles).is_some()).map(|row| (row.line, false));
    let balances = balances_among_amounts(table, roles, answers, remarks).into_iter().map(|line| (line, false));
    payees.chain(moneyless).chain(balances).collect()
}

pub(super) fn has_sum_label(row: &SampleRow) -> bool {
    row.filled().any(|(_, text)| is_sum_label(text))
}

/// It says "Total" as a payee would: dated, the sum of nothing, and not closing the table.
fn is_payee(row: &SampleRow, table: &Table<'_>, roles: &Roles<'_>) -> bool {
    let is_a_name = |row: &SampleRow| has_sum_label(row) && !row.filled().any(|(_, text)| TURNOVER.has(text));
    let Some(figure) = roles.amount_of(row).filter(|_| is_dated(row, roles) && is_a_name(row)) else { return false };
    let last_total = table.others.iter().rev().find(|other| other.line < row.line && has_sum_label(other));
    let sum_between =
        |first: u64, last: u64| roles.sum(table.data.iter().copied().filter(|data| (first..last).contains(&data.line)));
    let total = sum_between(0, u64::MAX);
    let sums = [total, sum_between(0, row.line), sum_between(last_total.map_or(0, |other| other.line), row.line)];
    let outweighs = table
        .data
        .iter()
        .all(|data| roles.amount_of(data).is_none_or(|amount| amount.magnitude() < figure.magnitude()));
    let is_last = table.data.len() > 1 && table.data.iter().all(|data| data.line < row.line);
    let closes = is_last && (outweighs || total.is_some_and(|total| is_within_a_percent(figure, total)));
    let lacks_cells = roles.profiles.iter().any(|profile| profile.is_complete() && row.text(profile.place).is_empty());
    !(closes || lacks_cells || sums.into_iter().flatten().any(|sum| sum.magnitude() == figure.magnitude()))
}

/// Of the first row and the last. Words and arithmetic together settle it, and either alone is a reason to ask.
fn balances_among_amounts(table: &Table<'_>, roles: &Roles<'_>, answers: &Answers, remarks: &mut Remarks) -> Vec<u64> {
    let [first, middle @ .., last] = &table.data[..] else { return Vec::new() };
    let says_balance = |row: &SampleRow| {
        let is_rare = |place: usize, text: &str| middle.iter().all(|other| other.text(place) != text);
        row.filled().any(|(place, text)| (BALANCE.are_in(text) || TURNOVER.are_in(text)) && is_rare(place, text))
    };
    let moved =
        roles.sum(middle.iter().copied()).filter(|moved| table.is_whole && middle.len() > 1 && *moved != Amount::ZERO);
    let leads_to =
        |from: &SampleRow, to: &SampleRow| Some(roles.amount_of(from)?.plus(moved?).ok()? == roles.amount_of(to)?);
    let has_balance = roles.column(Use::Balance).is_some();
    let enclose = !has_balance && (leads_to(first, last) == Some(true) || leads_to(last, first) == Some(true));
    if enclose && (says_balance(first) || says_balance(last)) {
        return vec![first.line, last.line];
    }
    // Beside a running balance, only a row that makes all of it can be the opening one.
    let is_all_of_it = |row: &SampleRow| {
        roles
            .column(Use::Balance)
            .is_none_or(|balance| roles.money_places().iter().any(|place| row.text(*place) == row.text(balance.place)))
    };
    for row in [first, last] {
        if !answers.rows.contains_key(&row.line) && (enclose || says_balance(row) && is_all_of_it(row)) {
            let offer = |label: &str, chosen: RowUse| Offer::new(label, row_field(row.line), chosen);
            remarks.questions.push(Question::new(
                format!("Is line {} ({}) a transaction?", row.line, row.shown()),
                "If not, leave it out with `skip` under [file].",
                [offer("Yes", RowUse::Data), offer("No, it states a balance or a sum", RowUse::Skip)],
            ));
        }
    }
    Vec::new()
}
