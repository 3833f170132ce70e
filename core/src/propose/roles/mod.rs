//! What each column of a sample is for.

mod amount;
mod balance;
mod currency;
mod date;
mod figures;
mod proof;
mod sign;
mod slot;

use std::collections::BTreeSet;

pub(super) use amount::prefer;
use proof::Proof;

use super::answers::Use;
use super::profile::{Profile, amount, parsed};
use super::table::Table;
use super::{Answers, Remarks};
use crate::Amount;
use crate::read::SampleRow;
use crate::value::number::{DecimalMark, Direction};

/// For a file whose rows have no date.
pub(super) enum DateElsewhere {
    Title { label: (usize, String), place: usize },
    Filename(&'static str),
}

pub(super) struct Roles<'a> {
    pub profiles: &'a [Profile<'a>],
    /// One for each profile.
    pub uses: Vec<Use>,
    pub date_format: Option<String>,
    pub date_elsewhere: Option<DateElsewhere>,
    pub decimal_mark: Option<DecimalMark>,
    pub constant_currency: Option<String>,
    /// The texts of the column that gives the sign, each with its meaning if that is known.
    pub directions: Vec<(String, Option<Direction>)>,
    /// Some amounts say CR or DR, and others do not.
    pub has_unmarked: bool,
    pub unmarked: Option<Direction>,
    pub is_debit_signed: bool,
    pub is_in_minor_units: bool,
    /// The amount's own cells name their currencies.
    pub is_currency_in_amount: bool,
    /// For each profile that has figures, one for each data row.
    figures: Vec<Vec<Option<Amount>>>,
    proof: Option<Proof>,
    /// The places that a person has decided.
    answered: BTreeSet<usize>,
}

impl<'a> Roles<'a> {
    pub fn choose(
        table: &Table<'_>,
        profiles: &'a [Profile<'a>],
        answers: &Answers,
        filename: &str,
        remarks: &mut Remarks,
    ) -> Self {
        let mut roles = Self {
            profiles,
            uses: profiles
                .iter()
                .map(|profile| answers.uses.get(&profile.place).copied().unwrap_or(Use::Detail))
                .collect(),
            date_format: None,
            date_elsewhere: None,
            decimal_mark: None,
            constant_currency: None,
            directions: Vec::new(),
            has_unmarked: false,
            unmarked: None,
            is_debit_signed: false,
            is_in_minor_units: false,
            is_currency_in_amount: false,
            figures: Vec::new(),
            proof: None,
            answered: answers.uses.keys().copied().collect(),
        };
        roles.choose_date(table, answers, filename, remarks);
        roles.read_figures(answers, remarks);
        roles.proof = roles.prove(table);
        roles.choose_amount(table, remarks);
        roles.choose_sign(table, answers, remarks);
        roles.choose_currency(answers, remarks);
        roles.choose_unit(answers, remarks);
        roles.choose_slot_and_key(answers, remarks);
        roles.choose_balance(table, answers, remarks);
        roles
    }

    pub fn column(&self, wanted: Use) -> Option<&'a Profile<'a>> {
        self.uses.iter().position(|chosen| *chosen == wanted).map(|place| &self.profiles[place])
    }

    pub fn date_place(&self) -> Option<usize> {
        self.column(Use::Date).map(|profile| profile.place)
    }

    pub fn key_place(&self) -> Option<usize> {
        self.column(Use::Key).map(|profile| profile.place)
    }

    pub fn money_places(&self) -> Vec<usize> {
        [Use::Amount, Use::Debit, Use::Credit]
            .into_iter()
            .filter_map(|wanted| Some(self.column(wanted)?.place))
            .collect()
    }

    /// The amount's column, or else that of money in.
    fn money(&self) -> Option<&'a Profile<'a>> {
        self.column(Use::Amount).or(self.column(Use::Credit))
    }

    pub fn has_one_currency(&self) -> bool {
        self.column(Use::Currency).is_none_or(Profile::has_one_value) && !self.is_currency_in_amount
    }

    /// With its sign, but before any implied decimals.
    pub fn amount_of(&self, row: &SampleRow) -> Option<Amount> {
        let text = |wanted: Use| self.column(wanted).map(|profile| row.text(profile.place));
        let mark = self.decimal_mark;
        let figure = |wanted: Use| amount(text(wanted)?, mark);
        let Some(single) = figure(Use::Amount) else {
            let debit = figure(Use::Debit).map(|debit| if self.is_debit_signed { debit } else { debit.negated() });
            return figure(Use::Credit)
                .into_iter()
                .chain(debit)
                .reduce(|credit, debit| credit.plus(debit).unwrap_or_default());
        };
        let is_marked = |text: &str| parsed(text, mark).is_some_and(|number| number.direction.is_some());
        let said = self
            .directions
            .iter()
            .find(|(known, _)| text(Use::Sign).is_some_and(|text| text.to_lowercase() == known.to_lowercase()));
        let direction = said
            .and_then(|(_, direction)| *direction)
            .or(self.unmarked.filter(|_| !text(Use::Amount).is_some_and(is_marked)));
        Some(if direction == Some(Direction::Debit) { single.negated() } else { single })
    }

    pub fn sum<'r>(&self, rows: impl Iterator<Item = &'r SampleRow>) -> Option<Amount> {
        rows.filter_map(|row| self.amount_of(row)).try_fold(Amount::ZERO, Amount::plus).ok()
    }

    fn free(&self) -> impl Iterator<Item = &'a Profile<'a>> {
        self.profiles
            .iter()
            .filter(|profile| self.uses[profile.place] == Use::Detail && !self.answered.contains(&profile.place))
    }

    /// Gives the use to the first free column that fits, unless another has it.
    fn guess(&mut self, wanted: Use, remarks: &mut Remarks, because: &str, fits: impl Fn(&Profile<'_>) -> bool) {
        let found = self.free().find(|profile| fits(profile)).filter(|_| self.column(wanted).is_none());
        if let Some(profile) = found {
            self.uses[profile.place] = wanted;
            remarks.guesses.push(format!("{} {because}.", profile.named()));
        }
    }
}
