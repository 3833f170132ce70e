//! Rows that are not data: a control where one states the total or the count, else a `skip`.
//! A row that could be a damaged transaction gets neither, so that the reader refuses it.

mod second_thoughts;
mod stated;

use itertools::Itertools;
pub(super) use second_thoughts::second_thoughts;
use stated::Stated;

use super::answers::{Answers, Offer, Question, Remarks, RowUse, Use, row_field};
use super::dates::is_date;
use super::mark::{Mark, Says};
use super::roles::Roles;
use super::table::{Table, is_number, is_sum_label};
use super::vocabulary::{BALANCE, TURNOVER, words};
use crate::read::SampleRow;
use crate::{Amount, quoted};

const PAYOUTS: [&str; 3] = ["payout", "merchantpayout", "transfer"];
const SUMS: [&str; 5] = ["total", "totals", "subtotal", "sum", "summe"];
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
    pub less: Option<usize>,
    pub currency: Option<usize>,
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

fn is_dated(row: &SampleRow, roles: &Roles<'_>) -> bool {
    roles.date_place().is_some_and(|place| is_date(row.text(place)))
}

fn is_summary(text: &str) -> bool {
    let words = words(text);
    is_sum_label(text)
        || BALANCE.among(&words)
        || TURNOVER.among(&words)
        || words.iter().any(|word| SUMS.contains(&word.as_str()))
}

pub(super) fn explain(table: &Table<'_>, roles: &Roles<'_>, answers: &Answers, remarks: &mut Remarks) -> OtherRows {
    mention_payouts(table, remarks);
    let stated = Stated::of(table, roles);
    let asked = answers.skip.iter().map(|(place, text)| (Mark(vec![(*place, Says::Exactly(text.clone()))]), false));
    let mut explained = OtherRows { skips: asked.collect(), ..OtherRows::default() };
    let mut marks: Vec<Mark> = Vec::new();
    let is_like_data =
        |row: &&SampleRow| is_dated(row, roles) && roles.amount_of(row).is_some() || stated.is_a_balance(row);
    for row in table
        .titles
        .iter()
        .filter(is_like_data)
        .chain(table.others.iter().copied())
        .chain(table.adopted.iter().copied())
    {
        if marks.iter().any(|mark| mark.matches(row)) {
            continue;
        }
        let is_title = table.header.is_some_and(|header| row.line < header.line);
        let spares_the_data = |mark: &Mark| !table.data.iter().any(|data| data.line != row.line && mark.matches(data));
        let moneyless = moneyless_mark(row, roles).filter(|_| !is_title);
        let by_label = || Mark::of(row, label_of(row, table), roles);
        let proposed_mark = match is_title || stated.is_a_balance(row) {
            true => by_label(),
            false => {
                mark_of(row, table, roles, &stated).or(moneyless.clone().filter(|mark| hides_nothing(mark, roles)))
            }
        };
        let proposed_mark = proposed_mark.filter(spares_the_data);
        let mark = proposed_mark.clone().or(moneyless.clone()).or_else(by_label);
        let mut controls = mark.as_ref().map(|mark| stated.controls(row, mark, is_title)).unwrap_or_default();
        let proposed = match &proposed_mark {
            _ if table.second_thoughts.get(&row.line) == Some(&true) => RowUse::Data,
            None => RowUse::Data,
            Some(_) if controls.is_empty() => RowUse::Skip,
            Some(_) => RowUse::Check,
        };
        let answered = answers.rows.get(&row.line).copied();
        let chosen = answered.unwrap_or(proposed);
        if chosen == RowUse::Check && controls.is_empty() {
            controls.extend(mark.as_ref().and_then(|mark| stated.as_told(row, mark, is_title)));
        }
        let (chosen, words) = match mark.filter(|_| chosen != RowUse::Data) {
            None if explained.rules.len() >= OFFERED_ROWS && answered.is_none() => continue,
            None => {
                if let Some(mark) = moneyless.filter(|_| answered.is_none()) {
                    remarks.questions.push(without_amount(row));
                    marks.push(mark);
                }
                (RowUse::Data, "It is read as a transaction.".to_owned())
            }
            Some(mark) if chosen == RowUse::Check && !controls.is_empty() => {
                let what = controls.iter().map(Control::what).join(" and ");
                let words = format!(
                    "The row where {} states {what}, and every file is checked against it.",
                    mark.in_words(roles)
                );
                explained.controls.extend(controls);
                marks.push(mark);
                (RowUse::Check, words)
            }
            Some(mark) => {
                let words = format!("Rows where {} are skipped.", mark.in_words(roles));
                explained.skips.push((mark.clone(), is_title));
                marks.push(mark);
                (RowUse::Skip, words)
            }
        };
        explained.rules.push(RowRule { line: row.line, cells: row.shown(), proposed, chosen, words });
    }
    remarks.warnings.extend(stated.wrong_total());
    explained
}

impl Control {
    fn what(&self) -> &'static str {
        match self.check {
            "total" => "the total",
            "subtotals" => "a part of the total",
            "opening" => "the opening balance",
            "closing" => "the closing balance",
            _ => "the number of rows",
        }
    }
}

fn mention_payouts(table: &Table<'_>, remarks: &mut Remarks) {
    let is_payout = |(_, text): &(usize, &str)| PAYOUTS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if let Some((line, (_, text))) = table.data.iter().find_map(|row| Some((row.line, row.filled().find(is_payout)?))) {
        remarks.guesses.push(format!(
            "Line {line} says {}, and is taken as a transaction. If it only pays out the other rows, it must be \
             skipped, or it will cancel or double them.",
            quoted(text)
        ));
    }
}

/// The cell that best tells the row from the data.
fn label_of<'r>(row: &'r SampleRow, table: &Table<'_>) -> Option<(usize, &'r str)> {
    let is_in_data =
        |place: usize, text: &str| table.data.iter().any(|data| data.line != row.line && data.text(place) == text);
    let texts = row.filled().filter(|(_, text)| !is_number(text) && !is_date(text));
    texts.min_by_key(|&(place, text)| (is_in_data(place, text), !is_summary(text)))
}

/// For a dated row without an amount, or a notice of nothing that has no currency.
fn moneyless_mark(row: &SampleRow, roles: &Roles<'_>) -> Option<Mark> {
    let money = roles.money_places();
    let is_blank = |place: &usize| row.text(*place).is_empty();
    let first = *money.first().filter(|_| is_dated(row, roles))?;
    if money.iter().all(is_blank) {
        return Some(Mark::with_blanks(None, &money));
    }
    let currency = roles.column(Use::Currency).map(|column| column.place).filter(is_blank)?;
    let is_nothing = money.len() == 1 && roles.amount_of(row) == Some(Amount::ZERO);
    is_nothing.then(|| Mark::with_blanks(Some((first, Says::Exactly(row.text(first).to_owned()))), &[currency]))
}

/// A blank amount may be a lost one, unless a balance would show that. Two blank sides are read as nothing anyway.
fn hides_nothing(mark: &Mark, roles: &Roles<'_>) -> bool {
    mark.0.len() > 1 || roles.column(Use::Balance).is_some()
}

fn without_amount(row: &SampleRow) -> Question {
    let offer = |label: &str, chosen: RowUse| Offer::new(label, row_field(row.line), chosen);
    Question::new(
        format!("Line {} has a date but no amount ({}). What is such a row?", row.line, row.shown()),
        "For a notice, add a `skip` for a blank amount under [file].",
        [offer("A notice: leave it out", RowUse::Skip), offer("A fault: refuse its file", RowUse::Data)],
    )
}

fn mark_of(row: &SampleRow, table: &Table<'_>, roles: &Roles<'_>, stated: &Stated<'_>) -> Option<Mark> {
    let mut money = roles.money_places();
    if money.is_empty() {
        money.extend(roles.profiles.iter().filter(|profile| profile.has_figures()).map(|profile| profile.place));
    }
    let has_money = money.iter().any(|&place| row.text(place).contains(char::is_numeric));
    let states_total = stated.is_borne_out(row);
    let is_unlike_data =
        |&(place, text): &(usize, &str)| !is_number(text) && table.data.iter().all(|data| data.text(place) != text);
    // A first cell that is the same in all data rows is a record type, and any other type is not data.
    let is_typed = roles
        .profiles
        .first()
        .is_some_and(|first| first.distinct().len() == 1 && first.texts[0].len() <= 3 && roles.uses[0] == Use::Detail);
    let leading = row
        .filled()
        .find(|(_, text)| !is_number(text))
        .filter(|cell| !has_money || states_total || cell.0 == 0 && is_typed);
    let label = label_of(row, table).filter(|(_, text)| is_summary(text)).or(leading.filter(is_unlike_data));
    let lacks_date = roles.date_place().is_some_and(|place| row.text(place).is_empty());
    let is_explained = match label {
        Some((place, text)) => !is_dated(row, roles) || is_summary(text) || is_typed && place == 0,
        None => lacks_date && (!has_money || states_total),
    };
    Mark::of(row, label, roles).filter(|_| is_explained)
}
