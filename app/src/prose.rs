//! Loadgate's own sentences, as a page shows them. They are stored, and also go to programs, so they have ISO dates,
//! identifiers and settings in backticks. What stands in quotes is someone's text, and stays as it is.

use std::sync::Arc;

use chrono::{Datelike, Month, NaiveDate, NaiveDateTime};
use chrono_tz::Tz;

use crate::format::{day, moment};
use crate::names::Names;

/// Whom a page is for.
#[derive(Clone)]
pub struct Reader {
    pub zone: Tz,
    pub names: Arc<Names>,
    /// Others are not told of settings.
    pub may_change_feeds: bool,
}

impl Default for Reader {
    fn default() -> Self {
        Self { zone: chrono_tz::UTC, names: Arc::default(), may_change_feeds: false }
    }
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    Words(String),
    Setting(String),
}

impl Reader {
    pub fn pieces(&self, text: &str) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut sentence = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (piece, after) = self.next_piece(&text[..text.len() - rest.len()], rest);
            let has_ended = after.is_empty() || rest.starts_with(". ");
            append(&mut sentence, piece);
            if has_ended {
                let names_a_setting = sentence.iter().any(|piece| matches!(piece, Piece::Setting(_)));
                // The first says what is wrong, and later ones how to mend it.
                if pieces.is_empty() || self.may_change_feeds || !names_a_setting {
                    sentence.drain(..).for_each(|piece| append(&mut pieces, piece));
                }
                sentence.clear();
            }
            rest = after;
        }
        pieces
    }

    fn next_piece<'a>(&self, before: &str, text: &'a str) -> (Piece, &'a str) {
        let is_at_word = !before.ends_with(|last: char| !" (".contains(last));
        let first = text.chars().next().map_or(0, char::len_utf8);
        let until = |closing: char| text[first..].split_once(closing);
        let quoted = |after: &'a str| (Piece::Words(text[..text.len() - after.len()].to_owned()), after);
        match &text[..first] {
            "`" if let Some((setting, after)) = until('`') => (Piece::Setting(setting.to_owned()), after),
            "\"" if let Some((_, after)) = until('"') => quoted(after),
            // A comment may hold such marks itself.
            "“" if let Some((_, after)) = text.rsplit_once('”') => quoted(after),
            _ if is_at_word
                && let Some((words, after)) =
                    self.date(text).or_else(|| short_month(text)).or_else(|| self.name(before, text)) =>
            {
                (Piece::Words(words), after)
            }
            letter => (Piece::Words(letter.to_owned()), &text[first..]),
        }
    }

    fn date<'a>(&self, text: &'a str) -> Option<(String, &'a str)> {
        if let Ok((at, after)) = NaiveDateTime::parse_and_remainder(text, "%Y-%m-%d %H:%M UTC") {
            return Some((moment(at.and_utc(), self.zone), after));
        }
        let (first, after) = whole_date(text)?;
        Some(match after.strip_prefix(" to ").and_then(whole_date) {
            Some((last, after)) if first.with_day(1) == last.with_day(1) => {
                (format!("{} to {}", first.day(), day(last)), after)
            }
            _ => (day(first), after),
        })
    }

    /// An identifier that could be an ordinary word only gains its capitals, and not after an article. An account's is
    /// followed by its currency.
    fn name<'a>(&self, before: &str, text: &'a str) -> Option<(String, &'a str)> {
        let mut ends =
            (1..=text.len()).filter(|end| text.split_at_checked(*end).is_some_and(|(_, after)| ends_a_word(after)));
        let ends = [ends.next(), ends.next()];
        ends.into_iter().rev().flatten().find_map(|end| {
            let (identifier, after) = text.split_at(end);
            let is_no_word = identifier.contains(char::is_alphabetic)
                && identifier.contains(|letter: char| letter.is_ascii_digit() || letter == '_');
            let is_noun = before.split(' ').nth_back(1).is_some_and(|word| matches!(word, "a" | "A" | "the" | "The"));
            let name = self.names.of(identifier)?;
            (is_no_word || name.eq_ignore_ascii_case(identifier) && !is_noun).then(|| (name.to_owned(), after))
        })
    }
}

fn append(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Words(earlier)), Piece::Words(words)) => *earlier += &words,
        (_, piece) => pieces.push(piece),
    }
}

/// "5 December", as dates have it.
fn short_month(text: &str) -> Option<(String, &str)> {
    let (number, rest) =
        text.split_once(' ').filter(|(number, _)| number.len() <= 2 && number.parse::<u8>().is_ok())?;
    let (month, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let name = month.parse::<Month>().ok().filter(|known| known.name() == month)?.name();
    Some((format!("{number} {}", &name[..3]), after))
}

fn whole_date(text: &str) -> Option<(NaiveDate, &str)> {
    let (date, after) = text.split_at_checked("2026-05-30".len()).filter(|(_, after)| ends_a_word(after))?;
    Some((date.parse().ok().filter(|_| date.starts_with(char::is_numeric) && !date.contains(' '))?, after))
}

/// Not within a file's name, such as "2026-05-30.csv".
fn ends_a_word(after: &str) -> bool {
    let after = after.strip_prefix(['.', ',', ':', ';']).unwrap_or(after);
    after.is_empty() || after.starts_with([' ', ')', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, may_change_feeds: bool) -> String {
        let label = |feed: &str, label: &str| [(feed.to_owned(), label.to_owned())].into();
        let names = Names {
            titles: [("card_sales", "Card sales"), ("bank", "Bank"), ("card", "Our card")]
                .map(|(a, b)| (a.into(), b.into()))
                .into(),
            labels: [("DE02 EUR".to_owned(), label("bank", "Main account"))].into(),
            ..Names::default()
        };
        let reader = Reader { zone: chrono_tz::Europe::Berlin, names: names.into(), may_change_feeds };
        let piece = |piece| match piece {
            Piece::Words(words) => words,
            Piece::Setting(setting) => format!("<{setting}>"),
        };
        reader.pieces(text).into_iter().map(piece).collect()
    }

    #[test]
    fn dates_and_identifiers_are_read_out_and_quoted_text_is_not() {
        for (stored, read) in [
            ("For DE02 EUR's 2026-05-30, in card_sales.", "For Main account's 30 May 2026, in Card sales."),
            ("It arrived 2026-05-30 23:30 UTC at the bank.", "It arrived 31 May 2026, 01:30 CEST at the bank."),
            ("On 5 December 2026, 3 Marchers came.", "On 5 Dec 2026, 3 Marchers came."),
            ("It reached bank, and no card numbers.", "It reached Bank, and no card numbers."),
            ("From 2026-05-01 to 2026-05-31.", "From 1 to 31 May 2026."),
            (
                "\"2026-05-30\" is in 2026-05-30.csv and card_sales.csv",
                "\"2026-05-30\" is in 2026-05-30.csv and card_sales.csv",
            ),
            ("Ann said: “No “a”. See `b` of 2026-05-30.”", "Ann said: “No “a”. See `b` of 2026-05-30.”"),
        ] {
            assert_eq!(shown(stored, false), read);
        }
    }

    #[test]
    fn only_those_who_may_change_a_feed_hear_of_its_settings() {
        let text = "Line 4 is a total. Leave it out with `skip`. Or ask the vendor.";
        assert_eq!(shown(text, true), "Line 4 is a total. Leave it out with <skip>. Or ask the vendor.");
        assert_eq!(shown(text, false), "Line 4 is a total. Or ask the vendor.");
    }
}
