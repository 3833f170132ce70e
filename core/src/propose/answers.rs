//! What a person has said about a sample, and what is said to them.

use std::collections::BTreeMap;
use std::str::FromStr;

use encoding_rs::Encoding;
use itertools::Itertools;

use crate::codes::code;
use crate::feed::{CellRef, Schedule};
use crate::value::number::{DecimalMark, Direction};
use crate::{Totals, quoted};

/// What a person has said. Whatever is unset is proven, known by its name, or asked.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    pub name: Option<String>,
    pub encoding: Option<&'static Encoding>,
    pub sheet: Option<String>,
    pub ignores_presets: bool,
    /// By the column's place, counted from 0.
    pub uses: BTreeMap<usize, Use>,
    pub date_format: Option<String>,
    pub decimal_mark: Option<DecimalMark>,
    /// For a file that has no column of currencies.
    pub currency: Option<String>,
    pub unit: Option<Unit>,
    pub split: Option<bool>,
    /// The place of a cell, and the text that marks a row to leave out.
    pub skip: Option<(usize, String)>,
    /// 0 for a file without a header.
    pub header_line: Option<u64>,
    /// What a row that is unlike the data is, by its line.
    pub rows: BTreeMap<u64, RowUse>,
    /// What rows are that have this text, in lower case, at this place.
    pub statuses: BTreeMap<(usize, String), RowUse>,
    /// What each text means in the column that gives the sign.
    pub directions: BTreeMap<String, Direction>,
    /// What an amount without CR or DR is.
    pub unmarked: Option<Direction>,
    pub sending: Option<Sending>,
    pub schedule: Option<Schedule>,
    /// In place of `schedule`.
    pub max_gap_days: Option<i64>,
    pub skips_weekends: Option<bool>,
    pub title: Option<String>,
    pub two_approvers_above: Option<String>,
    pub hold_manual_uploads: bool,
    pub hold_changes: bool,
    /// What looks like card numbers in the sample is none.
    pub has_no_cards: bool,
    /// The cells that this comes to.
    pub not_cards: Vec<CellRef>,
}

/// The name and value of an answer, as a form and `--answer` give it.
pub type Field = (String, String);

pub fn column_field(place: usize) -> String {
    format!("column_{}", place + 1)
}

pub fn row_field(line: u64) -> String {
    format!("line_{line}")
}

pub fn sign_field(text: &str) -> String {
    format!("sign_{text}")
}

pub(super) fn status_field(place: usize, text: &str) -> String {
    format!("status_{}_{text}", place + 1)
}

impl Answers {
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        self.take(name, value)
            .ok_or_else(|| format!("{} is no answer to a question", quoted(&format!("{name}={value}"))))
    }

    fn take(&mut self, name: &str, value: &str) -> Option<()> {
        fn parsed<T: FromStr>(text: &str) -> Option<T> {
            text.parse().ok()
        }
        let place = |number: &str| parsed::<usize>(number)?.checked_sub(1);
        match (name, name.split_once('_')) {
            ("date_format", _) => self.date_format = Some(value.to_owned()),
            ("decimal_mark", _) => self.decimal_mark = Some(parsed(value)?),
            ("currency", _) => self.currency = Some(value.to_owned()),
            ("unit", _) => self.unit = Some(parsed(value)?),
            ("unmarked", _) => self.unmarked = Some(parsed(value)?),
            ("not_cards", _) => self.has_no_cards = parsed(value)?,
            ("split", _) => self.split = Some(parsed(value)?),
            ("sending", _) => self.sending = Some(parsed(value)?),
            ("schedule", _) => self.schedule = Some(parsed(value)?),
            ("skips_weekends", _) => self.skips_weekends = Some(parsed(value)?),
            (_, Some(("column", number))) => drop(self.uses.insert(place(number)?, parsed(value)?)),
            (_, Some(("line", number))) => drop(self.rows.insert(parsed(number)?, parsed(value)?)),
            (_, Some(("sign", text))) => drop(self.directions.insert(text.to_owned(), parsed(value)?)),
            (_, Some(("status", rest))) => {
                let (number, text) = rest.split_once('_')?;
                self.statuses.insert((place(number)?, text.to_lowercase()), parsed(value)?);
            }
            _ => return None,
        }
        Some(())
    }

    pub fn choose(&mut self, offer: &Offer) {
        for (name, value) in &offer.fields {
            self.take(name, value);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Question {
    pub text: String,
    /// How to answer it in the feed file.
    pub edit: String,
    pub options: Vec<Offer>,
    /// Its answer decides the total.
    pub(super) is_about_money: bool,
}

impl Question {
    pub(super) fn new(
        text: impl Into<String>,
        edit: impl Into<String>,
        options: impl IntoIterator<Item = Offer>,
    ) -> Self {
        Self { text: text.into(), edit: edit.into(), options: options.into_iter().collect(), is_about_money: true }
    }

    pub(super) fn without_totals(self) -> Self {
        Self { is_about_money: false, ..self }
    }
}

/// One way to answer a question.
#[derive(Clone, Debug)]
pub struct Offer {
    pub label: String,
    pub fields: Vec<Field>,
    /// What the sample then comes to, unless it raises a further question.
    pub total: Option<Totals>,
}

impl Offer {
    pub(super) fn new(label: impl Into<String>, name: impl Into<String>, value: impl ToString) -> Self {
        Self { label: label.into(), fields: vec![(name.into(), value.to_string())], total: None }
    }

    pub(super) fn of_columns(label: impl Into<String>, uses: impl IntoIterator<Item = (usize, Use)>) -> Self {
        let fields = uses.into_iter().map(|(place, chosen)| (column_field(place), chosen.to_string()));
        Self { label: label.into(), fields: fields.collect(), total: None }
    }

    pub fn with_total(&self) -> String {
        self.total.as_ref().map_or(self.label.clone(), |total| format!("{}: {} in all", self.label, total.grouped()))
    }

    /// As a shell takes them.
    pub fn as_options(&self) -> String {
        let option = |(name, value): &Field| format!("--answer '{}'", format!("{name}={value}").replace('\'', r"'\''"));
        self.fields.iter().map(option).join(" ")
    }
}

/// What is said beside the feed.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// What looks wrong with the sample, or may go wrong with the next file.
    pub warnings: Vec<String>,
    pub guesses: Vec<String>,
    pub questions: Vec<Question>,
    /// Leaves out the columns that look personal.
    pub personal: Option<Offer>,
}

code!(Use, "snake_case" {
    Detail,
    Date,
    Amount,
    Debit,
    Credit,
    /// Says for each row whether its amount is a debit or a credit.
    Sign,
    Currency,
    Vendor,
    Batch,
    Key,
    /// The balance after its row.
    Balance,
    /// Stored, but not fingerprinted.
    Unstable,
    Ignore,
});

code!(RowUse, "snake_case" { Data, Skip, Check });

code!(
/// How a vendor sends its files.
Sending, "snake_case" {
    Final,
    Growing,
    /// Growing, in a window that starts in the middle of a day.
    Window,
    Increments,
    /// A file a day without a key, and in it a few rows of earlier days.
    LateRows,
});

code!(
/// Of amounts that have no decimals: such as dollars, or such as cents.
Unit, "snake_case" { Whole, Minor });
