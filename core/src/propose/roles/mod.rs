//! What each column of a sample is for.

mod balance;
mod date;
mod money;
mod sign;

use std::collections::BTreeSet;

use super::answers::{Sending, Use};
use super::profile::{Holds, Profile, amount};
use super::table::Table;
use super::{Answers, Remarks, dates};
use crate::Amount;
use crate::read::SampleRow;
use crate::value::number::{self, DecimalMark, Direction};

const VENDORS: &[&str] = &["vendor", "vendor id", "vendor code"];
const ACCOUNTS: &[&str] = &[
    "merchant account",
    "merchant account id",
    "merchant id",
    "seller id",
    "entity",
    "account",
    "account id",
    "account number",
];
const BATCHES: &[&str] = &["batch", "batch id", "batch number", "payout id", "settlement id", "deposit id"];
const KEY_SUBJECTS: &[&str] = &["transaction", "invoice", "operation", "payment", "txn", "line", "entry"];
const KEY_KINDS: &[&str] = &["id", "number", "no", "reference", "ref"];
const BALANCES: &[&str] = &["balance", "saldo", "solde", "kontostand"];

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
    pub is_in_hundredths: bool,
    pub split: bool,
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
            is_in_hundredths: answers.is_in_hundredths,
            split: false,
            answered: answers.uses.keys().copied().collect(),
        };
        roles.choose_date(table, answers, filename, remarks);
        roles.choose_money(table, answers, remarks);
        roles.choose_slot_and_key(remarks);
        roles.choose_balance(table, remarks);
        let slots = if answers.sending == Some(Sending::LateRows) && roles.column(Use::Vendor).is_none() {
            1
        } else {
            roles.slot_count()
        };
        roles.split = answers.split.unwrap_or(slots > 1);
        if slots > 1 && answers.split.is_none() {
            remarks.guesses.push(format!("The sample fills {slots} slots, so a file may fill several (`split`)."));
        }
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

    pub fn has_one_currency(&self) -> bool {
        self.column(Use::Currency)
            .is_none_or(|profile| profile.texts.iter().all(|text| text.eq_ignore_ascii_case(profile.texts[0])))
    }

    /// With its sign, but before any implied decimals.
    pub fn amount_of(&self, row: &SampleRow) -> Option<Amount> {
        let text = |wanted: Use| self.column(wanted).map(|profile| row.text(profile.place));
        let mark = self.decimal_mark.or(Some(DecimalMark::Point));
        let figure = |wanted: Use| amount(text(wanted)?, mark);
        let Some(single) = figure(Use::Amount) else {
            let debit = figure(Use::Debit).map(|debit| if self.is_debit_signed { debit } else { debit.negated() });
            return figure(Use::Credit)
                .into_iter()
                .chain(debit)
                .reduce(|credit, debit| credit.plus(debit).unwrap_or_default());
        };
        let is_marked = |text: &str| {
            number::parse(text, None)
                .or_else(|_| number::parse(text, mark))
                .is_ok_and(|number| number.direction.is_some())
        };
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

    fn choose_slot_and_key(&mut self, remarks: &mut Remarks) {
        self.guess(Use::Vendor, remarks, "names the vendor", |profile| {
            profile.is_complete()
                && (profile.is_called(VENDORS) || (profile.is_called(ACCOUNTS) && profile.distinct().len() == 1))
        });
        self.guess(
            Use::Batch,
            remarks,
            "names the batch, so one file counts for each batch, whatever its dates",
            |profile| profile.is_complete() && profile.is_called(BATCHES),
        );
        self.guess(Use::Key, remarks, "is the key: it is filled and different in every row of the sample", |profile| {
            let is_named = profile.is_called(&["id"]) || (profile.says(KEY_SUBJECTS) && profile.says(KEY_KINDS));
            is_named && profile.holds == Holds::Text && profile.distinct().len() == profile.texts.len()
        });
    }

    fn slot_count(&self) -> usize {
        let vendor = self.column(Use::Vendor);
        let batch = self.column(Use::Batch);
        let date = self.column(Use::Date);
        let date = date.filter(|_| batch.is_none());
        let text = |profile: Option<&'a Profile<'a>>, row: usize| profile.map_or("", |profile| profile.texts[row]);
        let rows = 0..self.profiles.first().map_or(0, |profile| profile.texts.len());
        let written: BTreeSet<_> = rows.map(|row| (text(vendor, row), text(batch, row), text(date, row))).collect();
        // Whichever way the dates are read, as many differ.
        let pattern = date.and_then(|date| date.spellings.first()).map(|spelling| spelling.pattern.as_str());
        let slots = written
            .into_iter()
            .map(|(vendor, batch, date)| (vendor.to_uppercase(), batch.to_uppercase(), dates::read(date, pattern)));
        slots.collect::<BTreeSet<_>>().len()
    }
}
