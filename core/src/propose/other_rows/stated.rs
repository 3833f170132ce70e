//! What the rows outside the data state, and whether the data bears it out.

use itertools::Itertools;

use super::Control;
use super::second_thoughts::has_sum_label;
use crate::propose::answers::Use;
use crate::propose::dates::is_date;
use crate::propose::mark::{Mark, Says};
use crate::propose::profile::amount;
use crate::propose::roles::Roles;
use crate::propose::table::{Table, is_number};
use crate::propose::vocabulary::{BALANCE, IN, OUT, words};
use crate::read::SampleRow;
use crate::{Amount, listed};

const COUNTS: &[&str] = &["rows", "records", "count", "lines", "trailer", "footer", "t", "trl"];
/// Of those outside the data, so many are searched for balances.
const BALANCE_ROWS: usize = 60;

pub(super) struct Stated<'a> {
    table: &'a Table<'a>,
    roles: &'a Roles<'a>,
    /// Of the data, if all of it was seen.
    total: Option<Amount>,
    /// Each with its line, its check and its place.
    balances: Vec<(u64, &'static str, usize)>,
}

impl<'a> Stated<'a> {
    pub fn of(table: &'a Table<'a>, roles: &'a Roles<'a>) -> Self {
        let total = roles.sum(table.data.iter().copied()).filter(|total| table.is_whole && *total != Amount::ZERO);
        let mut stated = Self { table, roles, total, balances: Vec::new() };
        stated.balances = stated.find_balances();
        stated
    }

    pub fn is_a_balance(&self, row: &SampleRow) -> bool {
        self.balances.iter().any(|(line, ..)| *line == row.line)
    }

    fn figure(&self, row: &SampleRow, place: usize) -> Option<Amount> {
        amount(row.text(place), self.roles.decimal_mark)
    }

    fn place_of(&self, row: &SampleRow, wanted: Option<Amount>) -> Option<usize> {
        let places = row
            .filled()
            .map(|(place, _)| place)
            .filter(|place| wanted.is_some() && self.figure(row, *place) == wanted)
            .collect_vec();
        self.roles.money_places().into_iter().find(|place| places.contains(place)).or(places.first().copied())
    }

    /// Two figures outside the data that differ by exactly its total.
    fn find_balances(&self) -> Vec<(u64, &'static str, usize)> {
        let Some(total) = self.total.filter(|_| self.roles.has_one_currency()) else { return Vec::new() };
        let rows = self.table.titles.iter().chain(self.table.others.iter().copied()).take(BALANCE_ROWS).collect_vec();
        let label = |row: &SampleRow| super::label_of(row, self.table).map(|(_, text)| Says::lastingly(text));
        let labels = rows.iter().map(|row| label(row)).collect_vec();
        let with_own_label = rows
            .iter()
            .zip(&labels)
            .filter(|(_, own)| own.is_some() && labels.iter().filter(|other| other == own).count() == 1);
        let says_balance = |row: &SampleRow| row.filled().any(|(_, text)| BALANCE.are_in(text));
        // Gross and fee differ by the total too.
        let sums = self
            .roles
            .profiles
            .iter()
            .filter(|profile| profile.has_figures())
            .filter_map(|profile| self.roles.sum_of_column(profile.place));
        let sums = sums.map(Amount::magnitude).collect_vec();
        let figures = with_own_label.flat_map(|(row, _)| {
            let numbers = row.filled().filter(|(_, text)| !is_date(text));
            numbers.filter_map(move |(place, _)| Some((*row, place, self.figure(row, place)?)))
        });
        // Any zero and a totals row would fit, so for such figures the words must say so too.
        let figures = figures
            .filter(|(row, _, figure)| {
                says_balance(row) || *figure != Amount::ZERO && !sums.contains(&figure.magnitude())
            })
            .collect_vec();
        let fitting = figures
            .iter()
            .cartesian_product(&figures)
            .filter(|(opening, closing)| opening.2.plus(total) == Ok(closing.2));
        let best = fitting.min_by_key(|(opening, closing)| (!says_balance(opening.0), !says_balance(closing.0)));
        // A debit balance beside its mark would be read without its sign.
        let best = best.filter(|_| self.roles.column(Use::Sign).is_none());
        best.map(|(opening, closing)| {
            vec![(opening.0.line, "opening", opening.1), (closing.0.line, "closing", closing.1)]
        })
        .unwrap_or_default()
    }

    /// Where a total would stand: under the amounts, or alone.
    fn figure_place(&self, row: &SampleRow) -> Option<usize> {
        let figures = row.filled().filter(|(_, text)| is_number(text)).map(|(place, _)| place).collect_vec();
        let under_amounts =
            self.roles.column(Use::Amount).map(|profile| profile.place).filter(|place| figures.contains(place));
        under_amounts.or(figures.first().copied().filter(|_| figures.len() == 1))
    }

    /// The rows that call themselves a total, and have a figure.
    fn totals_rows(&self) -> impl Iterator<Item = &SampleRow> {
        self.table
            .others
            .iter()
            .copied()
            .filter(|row| has_sum_label(row) && row.filled().any(|(_, text)| is_number(text)))
    }

    /// Whether a figure of the row is a sum that the sample bears out, though perhaps not one that a control checks.
    pub fn is_borne_out(&self, row: &SampleRow) -> bool {
        let columns = self.roles.money_places().into_iter().filter_map(|place| self.roles.sum_of_column(place));
        let amounts = self.table.data.iter().filter_map(|data| self.roles.amount_of(data));
        let (outgoing, incoming): (Vec<_>, Vec<_>) = amounts.partition(|amount| amount.is_negative());
        let sides = [outgoing, incoming].into_iter().filter(|side| has_sum_label(row) && !side.is_empty());
        let sides = sides.filter_map(|side| side.into_iter().try_fold(Amount::ZERO, Amount::plus).ok());
        let mut sums = columns.chain(sides).chain(self.total).filter(|sum| *sum != Amount::ZERO);
        sums.any(|sum| [sum, sum.negated()].into_iter().any(|sum| self.place_of(row, Some(sum)).is_some()))
    }

    /// The one totals row of a sample in one currency, if nothing shows that it means something else.
    fn is_only_total(&self, row: &SampleRow) -> bool {
        let is_plain =
            self.roles.has_one_currency() && self.roles.column(Use::Amount).is_some() && self.table.kept.is_empty();
        is_plain
            && self.totals_rows().map(|only| only.line).eq([row.line])
            && !self.is_borne_out(row)
            && !counts_rows(row)
    }

    fn control(&self, (row, mark, is_title): (&SampleRow, &Mark, bool), check: &'static str, place: usize) -> Control {
        let is_aligned = self.table.header.is_some_and(|header| {
            row.width() >= header.width() || place > 1 && self.roles.money_places().contains(&place)
        });
        Control { mark: mark.clone(), check, place, less: None, currency: None, is_aligned: is_aligned && !is_title }
    }

    /// For a row that a person has called a total.
    pub fn as_told(&self, row: &SampleRow, mark: &Mark, is_title: bool) -> Option<Control> {
        Some(self.control((row, mark, is_title), "total", self.figure_place(row)?))
    }

    /// Each check that the row allows, with the others that its mark finds.
    pub fn controls(&self, row: &SampleRow, mark: &Mark, is_title: bool) -> Vec<Control> {
        let control = |check: &'static str, place: usize| self.control((row, mark, is_title), check, place);
        if self.is_a_balance(row) {
            return self
                .balances
                .iter()
                .filter(|(line, ..)| *line == row.line)
                .map(|&(_, check, place)| control(check, place))
                .collect();
        }
        let alike = self.table.others.iter().copied().filter(|other| mark.matches(other)).collect_vec();
        // Money in alone is the total only until the first refund.
        let is_one_sided =
            row.filled().any(|(_, text)| has_sum_label(row) && !is_number(text) && OUT.are_in(text) != IN.are_in(text));
        let total = self.in_columns(&alike).filter(|_| !is_one_sided).map(|(check, currency)| {
            let [place, less] =
                [Use::Credit, Use::Debit].map(|side| self.roles.column(side).map(|profile| profile.place));
            Control { less, currency, ..control(check, place.unwrap_or_else(|| self.roles.money_places()[0])) }
        });
        if alike.len() > 1 {
            return Vec::from_iter(total);
        }
        let elsewhere =
            || self.place_of(row, self.total).or(self.figure_place(row).filter(|_| self.is_only_total(row)));
        let elsewhere = || {
            elsewhere().filter(|_| self.roles.has_one_currency() && !is_one_sided).map(|place| control("total", place))
        };
        let row_count =
            Amount::new(self.table.data.len() as i128, 0).ok().filter(|_| self.table.is_whole && counts_rows(row));
        total
            .or_else(elsewhere)
            .into_iter()
            .chain(self.place_of(row, row_count).map(|place| control("rows", place)))
            .collect()
    }

    /// Whether these rows state the total under the amounts: the check for that, and the place of their currencies.
    fn in_columns(&self, rows: &[&SampleRow]) -> Option<(&'static str, Option<usize>)> {
        let currency = self.roles.column(Use::Currency).map(|column| column.place);
        let currency =
            currency.filter(|place| rows.iter().all(|row| crate::value::currency::is_code(row.text(*place))));
        let sums = |rows: &[&SampleRow], figure: &dyn Fn(&SampleRow) -> Option<Amount>| {
            let mut sums = crate::Totals::default();
            for row in rows {
                sums.add(&currency.map_or(String::new(), |place| row.text(place).to_uppercase()), figure(row)?).ok()?;
            }
            Some(sums)
        };
        let stated = sums(rows, &|row| match [Use::Credit, Use::Debit].map(|side| self.roles.column(side)) {
            [Some(credit), Some(debit)] => {
                let [credit, debit] = [credit, debit].map(|side| self.figure(row, side.place).unwrap_or_default());
                credit.minus(debit.magnitude()).ok()
            }
            _ => self.figure(row, self.roles.column(Use::Amount)?.place),
        })?;
        let is_comparable = self.total.is_some() && (currency.is_some() || self.roles.has_one_currency());
        let agree = is_comparable && Some(&stated) == sums(&self.table.data, &|row| self.roles.amount_of(row)).as_ref();
        agree.then_some((if rows.len() > stated.iter().len() { "subtotals" } else { "total" }, currency))
    }

    pub fn wrong_total(&self) -> Option<String> {
        let total = self.total.filter(|_| self.roles.has_one_currency())?;
        let rows = self.totals_rows().filter(|row| !counts_rows(row)).collect_vec();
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
}

fn counts_rows(row: &SampleRow) -> bool {
    row.filled().flat_map(|(_, text)| words(text)).any(|word| COUNTS.contains(&word.as_str()))
}
