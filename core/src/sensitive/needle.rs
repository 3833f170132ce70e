//! What an erasure looks for, and what it leaves of a text.

use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use super::cards;
use crate::{canonical_text, limits};

pub const ERASED: &str = "[erased]";

/// From so many characters on, it is found however it is spaced: an IBAN in groups, or a name that a bank has wrapped.
const UNMISTAKABLE_CHARS: usize = 8;

#[derive(Clone)]
pub enum Needle {
    /// In any case, also within a longer word.
    Text(Regex),
    Cards(HashSet<u64>),
}

impl Needle {
    pub fn text(text: &str) -> Result<Self, String> {
        let text = canonical_text(text);
        let letters = text.chars().filter(|letter| !letter.is_whitespace()).collect_vec();
        let lengths = limits::ERASED_TEXT_BYTES;
        if !lengths.contains(&text.len()) || !letters.iter().any(|letter| letter.is_alphanumeric()) {
            let (least, most) = lengths.into_inner();
            return Err(format!("Give one text to erase, such as a name or an IBAN, of {least} to {most} bytes."));
        }
        let pattern = match letters.len() {
            UNMISTAKABLE_CHARS.. => letters.iter().map(|letter| regex::escape(&letter.to_string())).join(r"\s*"),
            _ => text.split_whitespace().map(regex::escape).join(r"\s+"),
        };
        let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build();
        pattern.map(Self::Text).map_err(|_| "The text is too long to look for. Shorten it.".to_owned())
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        match self {
            Self::Text(pattern) => pattern.find_iter(text).map(|found| found.range()).collect(),
            Self::Cards(known) => {
                cards::numbers(text).filter(|number| known.contains(&number.digits)).map(|number| number.span).collect()
            }
        }
    }

    /// Whether it stands anywhere but within one of the `kept` words.
    pub fn is_in(&self, text: &str, kept: &[String]) -> bool {
        self.erase_with(ERASED, text, kept).is_some()
    }

    /// `None` if it is not there.
    pub fn erase(&self, text: &str) -> Option<String> {
        self.erase_with(ERASED, text, &[])
    }

    /// What lies within one of the `kept` words stays, as does what an earlier erasure has left.
    pub(super) fn erase_with(&self, mark: &str, text: &str, kept: &[String]) -> Option<String> {
        let spans = self.spans(text);
        if spans.is_empty() {
            return None;
        }
        let mut goes = vec![false; text.len()];
        spans.into_iter().for_each(|span| goes[span].fill(true));
        // Of the same length, so that places agree.
        let folded = |text: &str| -> String {
            let lower = |letter: char| {
                letter.to_lowercase().exactly_one().ok().filter(|lower| lower.len_utf8() == letter.len_utf8())
            };
            text.chars().map(|letter| lower(letter).unwrap_or(letter)).collect()
        };
        let plain = folded(text);
        for word in kept.iter().map(|word| folded(word)).chain([ERASED.to_owned()]).filter(|word| !word.is_empty()) {
            plain.match_indices(&word).for_each(|(start, _)| goes[start..start + word.len()].fill(false));
        }
        let mut rest = String::new();
        for (does_go, letters) in &text.char_indices().chunk_by(|(place, _)| goes[*place]) {
            if does_go { rest.push_str(mark) } else { rest.extend(letters.map(|(_, letter)| letter)) }
        }
        goes.contains(&true).then_some(rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_found_in_any_case_and_a_long_one_however_it_is_spaced() {
        for (needle, text, left) in [
            ("Jörg Weiß", "Pay JÖRG  WEIß, and jo\u{308}rg", Some("Pay [erased], and jo\u{308}rg")),
            ("DE02 1203 0000", "IBANDE0212030000/DE02 12030 000", Some("IBAN[erased]/[erased]")),
            ("Tom", "auto market", None),
            ("a.b (c)", "axb c", None),
            ("rase", "[erased] phrase", Some("[erased] ph[erased]")),
        ] {
            assert_eq!(Needle::text(needle).unwrap().erase(text).as_deref(), left, "{needle} in {text}");
        }
        assert!(["", "ab", "---", &"x".repeat(300)].iter().all(|text| Needle::text(text).is_err()));
    }

    #[test]
    fn it_is_not_found_within_what_is_kept() {
        let (needle, vendor) = (Needle::text("smith").unwrap(), ["Smith & Co".to_owned()]);
        assert!(!needle.is_in("SMITH & CO,5.00", &vendor));
        assert!(needle.is_in("SMITH & CO,5.00,for Mr Smith", &vendor));
    }
}
