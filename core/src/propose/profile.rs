//! What one column of a sample holds.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::dates::{self, Spelling, is_date};
use super::table::Table;
use crate::propose::table::is_number;
use crate::value::number::DecimalMark;
use crate::value::{date, number};
use crate::{Amount, quoted};

const IDENTIFIERS: &[&str] =
    &["id", "identifier", "number", "no", "nr", "ref", "reference", "code", "zip", "phone", "sku", "iban"];
const MONEY: &[&str] = &[
    "amount", "amt", "betrag", "umsatz", "montant", "importe", "importo", "bedrag", "valor", "value", "net", "gross",
    "fee", "total", "sum", "debit", "credit", "cents",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Nothing,
    Text,
    Currencies,
    Decimals,
    Dates,
    Timestamps,
}

pub(super) struct Profile<'a> {
    pub place: usize,
    pub header: &'a str,
    /// The header's, in lower case.
    pub words: Vec<String>,
    /// One for each data row.
    pub texts: Vec<&'a str>,
    /// The texts that are neither blank nor typed by a workbook, each once.
    pub written: Vec<&'a str>,
    pub holds: Holds,
    pub spellings: Vec<Spelling>,
}

pub(super) fn of_each_column<'a>(table: &Table<'a>, today: NaiveDate) -> Vec<Profile<'a>> {
    let profile = |place: usize| {
        let header = table.header.map_or("", |header| header.text(place));
        let untyped = table.data.iter().filter(|row| !row.is_typed(place)).map(|row| row.text(place));
        let mut seen = BTreeSet::from([""]);
        let mut profile = Profile {
            place,
            header,
            words: words(header),
            texts: table.data.iter().map(|row| row.text(place)).collect(),
            written: untyped.filter(|text| seen.insert(text)).collect(),
            holds: Holds::Nothing,
            spellings: Vec::new(),
        };
        profile.holds = profile.judge();
        if profile.has_dates() {
            profile.spellings = dates::spellings(&profile.written, today);
        }
        profile
    };
    (0..table.width()).map(profile).collect()
}

/// `NetTransactionAmount`, `net_transaction_amount` and `Net transaction amount` have the same words.
pub(super) fn words(header: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in header.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced
        .to_lowercase()
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

pub(super) fn amount(text: &str, mark: Option<DecimalMark>) -> Option<Amount> {
    number::parse(text, None).or_else(|_| number::parse(text, mark)).ok()?.amount(0).ok()
}

impl<'a> Profile<'a> {
    fn judge(&self) -> Holds {
        let distinct = self.distinct();
        let all = |test: &dyn Fn(&str) -> bool| distinct.iter().all(|text| test(text));
        let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_identifier = self.says(IDENTIFIERS) && !self.says(MONEY);
        if distinct.is_empty() {
            Holds::Nothing
        } else if all(&is_date) && !(all(&is_plain) && (is_identifier || self.says(MONEY))) {
            let has_zone_by_name = |text: &str| date::parse(text, &[]).is_ok_and(|moment| moment.timestamp().is_err());
            if all(&|text| !text.contains(':') || has_zone_by_name(text)) { Holds::Dates } else { Holds::Timestamps }
        } else if all(&|text| text == "-" || is_number(text)) && !is_identifier && (self.says(MONEY) || !all(&is_plain))
        {
            Holds::Decimals
        } else if all(&|text| iso_currency::Currency::from_code(&text.to_uppercase()).is_some()) {
            Holds::Currencies
        } else {
            Holds::Text
        }
    }

    pub fn has_dates(&self) -> bool {
        matches!(self.holds, Holds::Dates | Holds::Timestamps)
    }

    pub fn says(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether the header is one of these phrases, but for a currency in brackets.
    pub fn is_called(&self, phrases: &[&str]) -> bool {
        phrases.contains(&words(self.header.split('(').next().unwrap_or_default()).join(" ").as_str())
    }

    pub fn distinct(&self) -> BTreeSet<&'a str> {
        self.texts.iter().copied().filter(|text| !text.is_empty()).collect()
    }

    pub fn is_complete(&self) -> bool {
        !self.texts.is_empty() && self.texts.iter().all(|text| !text.is_empty())
    }

    pub fn amounts(&self, mark: Option<DecimalMark>) -> impl Iterator<Item = Amount> {
        self.texts.iter().map(move |text| amount(text, mark.or(Some(DecimalMark::Point))).unwrap_or_default())
    }

    pub fn label(&self) -> String {
        if self.header.is_empty() { format!("column {}", self.place + 1) } else { self.header.to_owned() }
    }

    /// As a sentence names it.
    pub fn named(&self) -> String {
        if self.header.is_empty() { self.label() } else { quoted(self.header) }
    }

    pub fn examples(&self) -> Vec<String> {
        let mut seen = BTreeSet::from([""]);
        self.texts.iter().filter(|text| seen.insert(text)).take(3).map(|text| text.chars().take(40).collect()).collect()
    }
}
