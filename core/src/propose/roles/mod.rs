//! What each column of a sample is for.

mod date;
mod money;

use std::collections::BTreeSet;

use super::answers::Use;
use super::profile::{Holds, Profile};
use super::table::Table;
use super::{Answers, Remarks, dates};
use crate::value::number::DecimalMark;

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
            is_debit_signed: false,
            is_in_hundredths: answers.is_in_hundredths,
            split: false,
            answered: answers.uses.keys().copied().collect(),
        };
        roles.choose_date(table, answers, filename, remarks);
        roles.choose_money(table, answers, remarks);
        roles.choose_slot_and_key(remarks);
        let slots = roles.slot_count();
        roles.split = answers.split.unwrap_or(slots > 1);
        if slots > 1 && answers.split.is_none() {
            remarks.guesses.push(format!("The sample fills {slots} slots, so a file may fill several (`split`)."));
        }
        roles
    }

    pub fn column(&self, wanted: Use) -> Option<&'a Profile<'a>> {
        self.uses.iter().position(|chosen| *chosen == wanted).map(|place| &self.profiles[place])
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
        self.guess(
            Use::Unstable,
            remarks,
            "is a running balance, which other days can move, so it is not fingerprinted",
            |profile| profile.holds == Holds::Decimals && profile.says(BALANCES),
        );
    }

    fn slot_count(&self) -> usize {
        let (vendor, batch, date) = (self.column(Use::Vendor), self.column(Use::Batch), self.column(Use::Date));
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
