//! What one column of a sample holds.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::dates::{self, Spelling, is_date};
use super::table::Table;
use super::table::is_number;
use super::vocabulary::{AMOUNT, BALANCE, CURRENCY, FEE, IDENTIFIER, IN, MINOR_UNITS, NET_OR_GROSS, OUT, Words, words};
use crate::read::is_dash;
use crate::value::number::DecimalMark;
use crate::value::{date, number};
use crate::{Amount, quoted};

/// More digits make an id.
const WHOLE_DIGITS: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Nothing,
    Text,
    Currencies,
    Decimals,
    /// Plain digits, which may be money or may be a voucher's number.
    Digits,
    Dates,
    Timestamps,
}

pub(super) struct Profile<'a> {
    pub place: usize,
    pub header: &'a str,
    /// The header's, in lower case.
    pub words: Vec<String>,
    /// One for each data row. Among figures or dates, a dash is blank.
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
        if !matches!(profile.holds, Holds::Text) {
            profile.texts.iter_mut().filter(|text| is_dash(text)).for_each(|text| *text = "");
            profile.written.retain(|text| !is_dash(text));
        }
        if profile.has_dates() {
            profile.written.retain(|text| is_date(text));
            profile.spellings = dates::spellings(&profile.written, today);
        }
        profile
    };
    (0..table.width()).map(profile).collect()
}

pub(super) fn amount(text: &str, mark: Option<DecimalMark>) -> Option<Amount> {
    Some(text).filter(|text| is_number(text)).and_then(|text| parsed(text, mark))?.amount(0).ok()
}

/// Until the mark is known, a point is as good as any for comparing figures.
pub(super) fn parsed(text: &str, mark: Option<DecimalMark>) -> Option<number::Number<'_>> {
    number::parse(text, None).or_else(|_| number::parse(text, mark.or(Some(DecimalMark::Point)))).ok()
}

impl<'a> Profile<'a> {
    /// One bad cell does not change what a column is.
    fn judge(&self) -> Holds {
        let distinct: Vec<&str> = self.distinct().into_iter().filter(|text| !is_dash(text)).collect();
        let all = |test: &dyn Fn(&str) -> bool| distinct.iter().all(|text| test(text));
        let nearly_all = |test: &dyn Fn(&str) -> bool| {
            let allowed = (distinct.len() / 10).max(1).min(distinct.len() - 1);
            distinct.iter().filter(|text| !test(text)).nth(allowed).is_none()
        };
        let is_plain = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let is_money = self.is_named_as_money();
        let is_identifier = self.says(&IDENTIFIER) && !self.says(&AMOUNT);
        let is_code = |text: &str| iso_currency::Currency::from_code(&text.to_uppercase()).is_some();
        if distinct.is_empty() {
            if self.distinct().len() == 1 && self.is_complete() && !is_money { Holds::Text } else { Holds::Nothing }
        } else if nearly_all(&is_date) && !(all(&is_plain) && (is_identifier || is_money && !self.header_says_date())) {
            let has_zone_by_name = |text: &str| date::parse(text, &[]).is_ok_and(|moment| moment.timestamp().is_err());
            if all(&|text| !text.contains(':') || has_zone_by_name(text)) { Holds::Dates } else { Holds::Timestamps }
        } else if is_identifier {
            if all(&is_code) { Holds::Currencies } else { Holds::Text }
        } else if nearly_all(&is_number) && (is_money || distinct.iter().any(|text| is_number(text) && !is_plain(text)))
        {
            Holds::Decimals
        } else if all(&|text| is_plain(text) && text.len() <= WHOLE_DIGITS && (text == "0" || !text.starts_with('0'))) {
            Holds::Digits
        } else if all(&is_code) || self.says(&CURRENCY) && nearly_all(&crate::value::currency::is_code) {
            Holds::Currencies
        } else {
            Holds::Text
        }
    }

    fn header_says_date(&self) -> bool {
        self.words.iter().any(|word| word.contains("dat") || word == "dt")
    }

    pub fn is_named_as_money(&self) -> bool {
        [&AMOUNT, &NET_OR_GROSS, &FEE, &BALANCE, &OUT, &IN, &MINOR_UNITS].into_iter().any(|words| self.says(words))
    }

    pub fn has_figures(&self) -> bool {
        matches!(self.holds, Holds::Decimals | Holds::Digits)
    }

    pub fn has_dates(&self) -> bool {
        matches!(self.holds, Holds::Dates | Holds::Timestamps)
    }

    pub fn says(&self, words: &Words) -> bool {
        words.among(&self.words)
    }

    pub fn has_word(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether the header is one of these phrases, but for a currency in brackets.
    pub fn is_called(&self, phrases: &[&str]) -> bool {
        phrases.contains(&words(self.header.split('(').next().unwrap_or_default()).join(" ").as_str())
    }

    pub fn distinct(&self) -> BTreeSet<&'a str> {
        self.texts.iter().copied().filter(|text| !text.is_empty()).collect()
    }

    pub fn has_one_value(&self) -> bool {
        self.texts.iter().all(|text| text.eq_ignore_ascii_case(self.texts[0]))
    }

    pub fn is_complete(&self) -> bool {
        !self.texts.is_empty() && self.texts.iter().all(|text| !text.is_empty())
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
