//! Payment card numbers in text. One reference in ten passes the Luhn check by chance, so columns are judged, not cells.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use foldhash::HashSet;

pub const FEWEST_DIGITS: usize = 13;
const MOST_DIGITS: usize = 19;
const SHOWN_DIGITS: usize = 4;
/// As they are printed on cards.
const GROUPINGS: [&[usize]; 3] = [&[4, 4, 4, 4], &[4, 6, 5], &[4, 6, 4]];
/// By the first four digits, with the lengths that they come in.
const ISSUERS: [(RangeInclusive<u64>, &[usize]); 12] = [
    (2200..=2204, &[16]),
    (2221..=2720, &[16]),
    (3000..=3059, &[14, 16]),
    (3400..=3499, &[15]),
    (3528..=3589, &[16]),
    (3600..=3699, &[14, 16]),
    (3700..=3799, &[15]),
    (3800..=3999, &[14, 16]),
    (4000..=4999, &[13, 16, 19]),
    (5000..=5899, &[16]),
    (6011..=6011, &[16, 19]),
    (6200..=6799, &[16, 19]),
];
const WORDS: [&str; 16] = [
    "card",
    "cards",
    "cardno",
    "creditcard",
    "cc",
    "pan",
    "cvv",
    "cvc",
    "visa",
    "mastercard",
    "amex",
    "karte",
    "kreditkarte",
    "kartennummer",
    "carte",
    "tarjeta",
];
/// A header with one of these names something other than the card's own number.
const OTHER_NUMBERS: [&str; 5] = ["id", "ref", "reference", "token", "transaction"];
/// How far from a number a word is beside it.
const NEAR_BYTES: usize = 24;
/// So many that pass are no chance.
const SEVERAL: usize = 3;
/// Beyond so many, repeats no longer sway a column.
const REMEMBERED_NUMBERS: usize = 1_000;

/// Digits with an issuer's prefix and length.
#[derive(Clone, Debug)]
pub struct Number {
    pub span: Range<usize>,
    pub digits: u64,
    pub passes: bool,
    /// It is no part of a longer word, figure or account number.
    stands_alone: bool,
}

/// In the order in which they stand.
#[inline]
pub fn numbers(text: &str) -> impl Iterator<Item = Number> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            // Most text is passed over at a look for every thirteen bytes.
            if !matches!(*bytes.get(at + FEWEST_DIGITS - 1)?, b'0'..=b'9' | b' ' | b'-') {
                at += FEWEST_DIGITS;
                continue;
            }
            let run = digits_at(bytes, at);
            let found = end_of_number(bytes, at, run).and_then(|end| Number::of(bytes, at..end));
            at = found.as_ref().filter(|number| number.passes).map_or(at + run, |number| number.span.end) + 1;
            if found.is_some() {
                return found;
            }
        }
    })
}

fn digits_at(bytes: &[u8], at: usize) -> usize {
    bytes.iter().skip(at).take_while(|byte| byte.is_ascii_digit()).count()
}

fn end_of_number(bytes: &[u8], start: usize, run: usize) -> Option<usize> {
    if (FEWEST_DIGITS..=MOST_DIGITS).contains(&run) {
        return Some(start + run);
    }
    let separator = bytes.get(start + run).filter(|byte| run == GROUPINGS[0][0] && b" -".contains(byte))?;
    GROUPINGS.iter().find_map(|groups| {
        groups[1..].iter().try_fold(start + run, |end, &length| {
            (bytes.get(end) == Some(separator) && digits_at(bytes, end + 1) == length).then_some(end + 1 + length)
        })
    })
}

impl Number {
    fn of(bytes: &[u8], span: Range<usize>) -> Option<Self> {
        let each =
            || bytes[span.clone()].iter().filter(|byte| byte.is_ascii_digit()).map(|byte| u64::from(byte - b'0'));
        let joined = |all: u64, digit: u64| all * 10 + digit;
        let prefix = each().take(4).fold(0, joined);
        let (_, lengths) = ISSUERS.iter().find(|(prefixes, _)| prefixes.contains(&prefix))?;
        let length = Some(each().count()).filter(|length| lengths.contains(length))?;
        let doubled = |(place, digit): (usize, u64)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit };
        let (before, after) = (&bytes[..span.start], &bytes[span.end..]);
        let is_glued = before.last().into_iter().chain(after.first()).any(u8::is_ascii_alphanumeric);
        let is_in_a_figure = matches!(before, [.., b'0'..=b'9', b'.']) || matches!(after, [b'.', b'0'..=b'9', ..]);
        let has_more_groups = span.len() > length
            && (matches!(before, [.., b'0'..=b'9' | b'A'..=b'Z', _, b'0'..=b'9', b'0'..=b'9', b' ' | b'-'])
                || matches!(after.first(), Some(b' ' | b'-')) && digits_at(after, 1) == GROUPINGS[0][0]);
        Some(Self {
            digits: each().fold(0, joined),
            passes: each().rev().enumerate().map(doubled).sum::<u64>().is_multiple_of(10),
            stands_alone: !(is_glued || is_in_a_figure || has_more_groups),
            span,
        })
    }
}

/// With all but the last four digits of each possible card number as `*`.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for Number { span, .. } in numbers(text).filter(|number| number.passes) {
        let hidden = span.start..span.end - SHOWN_DIGITS;
        masked.to_mut().replace_range(hidden.clone(), &text[hidden].replace(|digit: char| digit.is_ascii_digit(), "*"));
    }
    masked
}

fn says(text: &str, words: &[&str]) -> bool {
    let mut own = text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() > 1);
    own.any(|word| words.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// A number in a cell that may be a card's.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    /// In bytes.
    pub start: usize,
    pub digits: u64,
    passes: bool,
    is_beside_a_word: bool,
}

#[inline]
pub fn sightings(cell: &str) -> impl Iterator<Item = Sighting> {
    numbers(cell).filter(|number| number.stands_alone).map(|Number { span, digits, passes, .. }| {
        let before = &cell[cell.floor_char_boundary(span.start.saturating_sub(NEAR_BYTES))..span.start];
        let after = &cell[span.end..cell.floor_char_boundary(span.end + NEAR_BYTES)];
        Sighting { start: span.start, digits, passes, is_beside_a_word: says(before, &WORDS) || says(after, &WORDS) }
    })
}

/// Distinct numbers, and how many of them pass.
#[derive(Clone, Copy, Debug, Default)]
struct Count {
    all: usize,
    passing: usize,
}

impl Count {
    fn add(&mut self, passes: bool) {
        self.all += 1;
        self.passing += usize::from(passes);
    }

    fn nearly_all_pass(self, least: usize) -> bool {
        self.passing >= least && self.passing * 5 >= self.all * 4
    }
}

/// What one column has shown so far.
#[derive(Clone, Debug, Default)]
pub struct CardWatch {
    seen: HashSet<(u64, bool)>,
    any: Count,
    beside_a_word: Count,
    /// Those that pass, each with its line.
    passing: Vec<(u64, Sighting)>,
}

impl CardWatch {
    pub fn see(&mut self, line: u64, sighting: Sighting) {
        let Sighting { digits, passes, is_beside_a_word, .. } = sighting;
        let may_repeat = self.seen.len() < REMEMBERED_NUMBERS;
        if may_repeat && !self.seen.insert((digits, is_beside_a_word)) {
            return;
        }
        if !(may_repeat && self.seen.contains(&(digits, !is_beside_a_word))) {
            self.any.add(passes);
        }
        if is_beside_a_word {
            self.beside_a_word.add(passes);
        }
        self.passing.extend(passes.then_some((line, sighting)));
    }

    /// Those that are cards, each with its line.
    pub fn cards(self, header: &str) -> Vec<(u64, u64)> {
        let header = crate::propose::words(header).join(" ");
        let is_named = says(&header, &WORDS) && !says(&header, &OTHER_NUMBERS);
        let are_all = self.any.nearly_all_pass(if is_named { 1 } else { SEVERAL });
        let are_worded = self.beside_a_word.nearly_all_pass(1);
        let cards = self.passing.into_iter().filter(|(_, number)| are_all || are_worded && number.is_beside_a_word);
        cards.map(|(line, number)| (line, number.digits)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(header: &str, cells: &[&str]) -> usize {
        let mut watch = CardWatch::default();
        cells.iter().flat_map(|cell| sightings(cell)).for_each(|sighting| watch.see(1, sighting));
        watch.cards(header).len()
    }

    #[test]
    fn a_column_has_cards_if_several_pass_or_one_is_called_so() {
        let [visa, master, amex] = ["4111111111111111", "5555-5555-5555-4444", "3782 822463 10005"];
        let failing = ["4111111111111112", "4111111111111113", "4111111111111114"];
        for (header, cells, expected) in [
            ("note", &[visa, master, amex][..], 3),
            ("note", &[visa, master], 0),
            ("note", &[visa, visa, visa], 0),
            ("note", &[visa, master, amex, failing[0], failing[1]], 0),
            ("CardNumber", &[visa], 1),
            ("Card transaction id", &[visa], 0),
            ("note", &["paid by card 4111 1111 1111 1111 12/27", failing[0], failing[1], failing[2]], 1),
            ("note", &["Karte:4111111111111111,123"], 1),
            ("note", &["card 4111111111111111", "card 4111111111111112", "card 4111111111111113"], 0),
            ("note", &["discard 4111111111111111"], 0),
            ("card", &["DE89 4111 1111 1111 1111 00", "X4111111111111111", "0.4111111111111111"], 0),
            ("card", &["8111111111111119", "41111111111111111111"], 0),
        ] {
            assert_eq!(count(header, cells), expected, "{header}: {cells:?}");
        }
    }

    #[test]
    fn only_the_last_four_digits_are_shown() {
        for (text, shown) in [
            ("é 4111111111111111.00 é", "é ************1111.00 é"),
            ("2026 5555 5555 5555 4444,PAN378282246310005", "2026 **** **** **** 4444,PAN***********0005"),
            ("4111111111111112 on 2026-05-30 12:00", "4111111111111112 on 2026-05-30 12:00"),
        ] {
            assert_eq!(masked(text), shown);
        }
    }
}
