//! What a search means: an amount as it is displayed, or words and their beginnings, whatever their case or accents.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use sha2::{Digest as _, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::value::number::{self, DecimalMark};
use crate::{Amount, Value};

/// One word in 64 bits for so many terms, so that fewer than one filter in a thousand answers yes by chance.
const TERMS_PER_WORD: usize = 2;
const BITS_PER_TERM: usize = 7;

pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let plain = |letter: char| match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        'ı' => 'i',
        'ς' => 'σ',
        other => other,
    };
    // Kana and Hangul fall apart too, and must come together again.
    let is_accent = |mark: &char| is_combining_mark(*mark) && *mark < '\u{370}';
    text.to_lowercase().nfd().filter(|mark| !is_accent(mark)).nfc().map(plain).collect::<String>().replace('ß', "ss")
}

fn words(folded: &str) -> impl Iterator<Item = &str> {
    folded.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_reference(word: &&str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// The letters that fold to each.
static SPELLINGS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let letters = ('A'..='\u{52f}').chain('\u{1e00}'..='\u{1eff}').filter(|letter| letter.is_alphabetic());
    let grouped = letters.into_group_map_by(|letter| fold(&letter.to_string()));
    grouped.into_iter().map(|(folded, letters)| (folded, String::from_iter(letters))).collect()
});

pub struct Search {
    /// Without their signs. "1,250" may mean two.
    pub amounts: Vec<Amount>,
    words: Vec<String>,
}

impl Search {
    pub fn of(text: &str) -> Self {
        // "VND-4182" is no debt in dong.
        let is_figure = !text.trim().starts_with(char::is_alphabetic) || text.contains(' ');
        let readings = [DecimalMark::Point, DecimalMark::Comma]
            .map(|mark| number::parse(text.trim().trim_start_matches('+'), Some(mark)).ok()?.amount(0).ok());
        let amounts = readings.into_iter().flatten().filter(|_| is_figure).map(Amount::magnitude).dedup();
        Self { amounts: amounts.collect(), words: words(&fold(text)).map(str::to_owned).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn finds(&self, text: &str) -> bool {
        let text = fold(text);
        self.words.iter().all(|wanted| words(&text).any(|word| word.starts_with(wanted)))
    }

    /// Regular expressions for PostgreSQL, all of which a row's text must match. With `whole_references`, a word
    /// that has a digit matches only itself.
    pub fn patterns(&self, whole_references: bool) -> Vec<String> {
        const EDGE: &str = "[^0-9A-Za-z\u{c0}-\u{52f}]";
        let class =
            |letter: char| SPELLINGS.get(&letter.to_string()).map_or(letter.to_string(), |all| format!("[{all}]"));
        let pattern = |word: &String| {
            let letters = word
                .split("ss")
                .map(|piece| piece.chars().map(class).join(""))
                .join(&format!("(?:{0}{0}|ß)", class('s')));
            let end =
                if whole_references && is_reference(&word.as_str()) { format!("(?:{EDGE}|$)") } else { String::new() };
            format!("(?:^|{EDGE}){letters}{end}")
        };
        self.words.iter().map(pattern).collect()
    }

    /// A load whose filter has all the terms of one of these lists may have a hit. None without a figure in the search.
    pub fn term_lists(&self) -> Vec<Vec<Term>> {
        let references: Vec<Term> = self.words.iter().map(String::as_str).filter(is_reference).map(Term::of).collect();
        let amounts = self.amounts.iter().map(|amount| vec![Term::of_amount(*amount)]);
        amounts.chain(Some(references).filter(|terms| !terms.is_empty())).collect()
    }
}

/// Filters are stored, so how a term is made and placed is fixed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// Which word of a filter it stands in, once divided by their number.
    pub place: u32,
    pub bits: u64,
}

impl Term {
    fn of(text: &str) -> Self {
        let hash = Sha256::digest(text);
        let bits = hash[4..4 + BITS_PER_TERM].iter().fold(0, |bits, byte| bits | 1 << (byte % 64));
        Self { place: u32::from_be_bytes(hash.as_chunks().0[0]), bits }
    }

    fn of_amount(amount: Amount) -> Self {
        Self::of(&format!("={}", amount.magnitude()))
    }
}

/// The amounts and references of one load.
#[derive(Default)]
pub struct Filter(Vec<Term>);

impl Filter {
    pub fn add(&mut self, values: &[Value<'_>]) {
        for value in values {
            match value {
                Value::Decimal(amount) => self.0.push(Term::of_amount(*amount)),
                Value::Integer(number) => self.0.push(Term::of(&number.unsigned_abs().to_string())),
                Value::Text(text) if is_reference(&text.as_ref()) => {
                    self.0.extend(words(&fold(text)).filter(is_reference).map(Term::of))
                }
                _ => {}
            }
        }
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.0.sort_unstable();
        self.0.dedup();
        let mut words = vec![0_u64; self.0.len() / TERMS_PER_WORD + 1];
        let count = words.len();
        self.0.iter().for_each(|term| words[term.place as usize % count] |= term.bits);
        words.into_iter().flat_map(u64::to_be_bytes).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_accents_do_not_matter() {
        for (wanted, text) in [
            ("muller", "Firma MÜLLER"),
            ("Straße", "STRASSE 5"),
            ("lodz", "Łódź"),
            ("CAFÉ no", "cafe-noir"),
            ("итог", "Итого"),
        ] {
            let search = Search::of(wanted);
            let matches = |pattern: &String| regex::Regex::new(pattern).unwrap().is_match(text);
            assert!(search.finds(text) && search.patterns(true).iter().all(matches), "{wanted}");
        }
        assert!(!Search::of("uller").finds("Müller"));
    }

    #[test]
    fn an_amount_is_read_as_it_is_displayed() {
        for shown in ["4,210.50", "−4,210.50 USD", "+4,210.50", "4.210,50", "4210.5"] {
            assert_eq!(Search::of(shown).amounts.iter().join(" "), "4210.50", "{shown}");
        }
    }
}
