//! Notices a totals row that reads as valid data, which would double the file.
//!
//! Most totals rows fail on a blank date or vendor. These are the ones that do not.

use super::problem::Problem;
use super::record::Record;
use crate::limits::{TOTALS_LABEL_BYTES, TOTALS_SUSPECTS};
use crate::{Amount, Reason, Totals, quoted};

const WORDS: [&str; 14] = [
    "summary",
    "trailer",
    "total",
    "totals",
    "totale",
    "totaal",
    "totaux",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtbetrag",
    "合計",
];
/// Each word holds one of these.
const STEMS: [&[u8]; 5] = [b"tot", b"sum", b"ile", b"esa", "計".as_bytes()];
const QUALIFIERS: [&str; 8] = ["grand", "sub", "net", "daily", "batch", "amount", "debits", "credits"];
/// Everyday words, which mark a total only on a row that equals the sum of those above.
const WEAK_WORDS: [&str; 5] = ["net", "netto", "payout", "balance", "saldo"];

struct Suspect {
    line: u64,
    currency: String,
    amount: Amount,
    label: String,
    /// The label is nothing but the word.
    bare: bool,
    filled: u64,
    sums_rows_above: bool,
}

/// The latest unlabelled row with an amount, in case it turns out to be the last.
#[derive(Default)]
struct Latest {
    line: u64,
    currency: String,
    amount: Amount,
    lacks_cells: bool,
}

pub(super) struct TotalsWatch {
    /// The date is not read from each row, so nothing else would stop a totals row.
    undated_rows: bool,
    /// The first row has one too.
    weak_words_are_data: bool,
    plain_rows: u64,
    plain_totals: Totals,
    /// Of the amounts below zero, which a row for all debits would state.
    plain_losses: Totals,
    largest: Amount,
    /// `plain_totals` as it stood at the last subtotal.
    subtotalled: Totals,
    /// A bit for each of the first 64 cells that every unlabelled row fills.
    always_filled: u64,
    suspects: Vec<Suspect>,
    latest: Latest,
}

impl TotalsWatch {
    pub fn new(undated_rows: bool) -> Self {
        Self {
            undated_rows,
            weak_words_are_data: false,
            plain_rows: 0,
            plain_totals: Totals::default(),
            plain_losses: Totals::default(),
            largest: Amount::ZERO,
            subtotalled: Totals::default(),
            always_filled: u64::MAX,
            suspects: Vec::new(),
            latest: Latest::default(),
        }
    }

    pub fn see(&mut self, record: &Record, currency: &str, amount: Amount) {
        let filled = record.filled_cells();
        let found =
            has_a_stem(record.bytes()).then(|| record.texts().find_map(|text| Some((text, label(text)?)))).flatten();
        let found = found.or_else(|| Some((self.weak_label(record, currency, amount)?, false)));
        if let Some((label, bare)) = found.filter(|_| self.suspects.len() < TOTALS_SUSPECTS) {
            let sums_rows_above = self.plain_totals.of(currency).minus(self.subtotalled.of(currency)) == Ok(amount);
            if sums_rows_above {
                let _ = self.subtotalled.add(currency, amount);
            }
            let (currency, label) = (currency.to_owned(), label.to_owned());
            self.suspects.push(Suspect { line: record.line, currency, amount, label, bare, filled, sums_rows_above });
            return;
        }
        let lacks_cells = self.always_filled & !filled != 0;
        self.always_filled &= filled;
        if amount == Amount::ZERO {
            return;
        }
        if self.latest.currency != currency {
            currency.clone_into(&mut self.latest.currency);
        }
        (self.latest.line, self.latest.amount, self.latest.lacks_cells) = (record.line, amount, lacks_cells);
        self.plain_rows += 1;
        // A total too long to hold is reported where the file is added up.
        let _ = self.plain_totals.add(currency, amount);
        if amount.is_negative() {
            let _ = self.plain_losses.add(currency, amount);
        }
        self.largest = self.largest.max(amount.magnitude());
    }

    /// The cell that makes a sum of two or more rows look like their total.
    fn weak_label<'r>(&mut self, record: &'r Record, currency: &str, amount: Amount) -> Option<&'r str> {
        let find = || record.texts().find(|text| words(text).any(|word| is_in(&WEAK_WORDS, word)));
        if self.plain_rows == 0 {
            self.weak_words_are_data = find().is_some();
        }
        let is_sum = self.plain_rows > 1 && amount != Amount::ZERO && self.plain_totals.of(currency) == amount;
        (is_sum && !self.weak_words_are_data).then(find).flatten()
    }

    /// Too common among real rows to refuse.
    pub fn notice(&self) -> Option<String> {
        let Latest { line, currency, amount, .. } = &self.latest;
        let is_sum = self.plain_rows > 2 && amount.plus(*amount) == Ok(self.plain_totals.of(currency));
        is_sum.then(|| {
            format!(
                "The last amount, {amount} on line {line}, is the sum of all others. If it is a total, \
            leave it out with `skip`."
            )
        })
    }

    pub fn finish(self) -> Vec<Problem> {
        let mut all = self.plain_totals.clone();
        for suspect in &self.suspects {
            let _ = all.add(&suspect.currency, suspect.amount);
        }
        let is_half =
            |currency: &str, amount: Amount| amount != Amount::ZERO && amount.plus(amount) == Ok(all.of(currency));
        let mut problems = Vec::new();
        for suspect in &self.suspects {
            let Suspect { currency, amount, .. } = suspect;
            let (total, losses) = (self.plain_totals.of(currency), self.plain_losses.of(currency));
            let is_a_sum = [Ok(total), Ok(losses), total.minus(losses)]
                .into_iter()
                .flatten()
                .any(|sum| sum.magnitude() == amount.magnitude());
            let sums = *amount != Amount::ZERO && (suspect.sums_rows_above || is_a_sum || is_half(currency, *amount));
            let lacks_cells = self.plain_rows > 0 && self.always_filled & !suspect.filled != 0;
            // A total that is wrong, or that covers skipped rows, still stands last, and outweighs each row or is near
            // their sum.
            let is_large = amount.magnitude() > self.largest || is_within_a_percent(*amount, total);
            let closes = self.plain_rows > 1 && suspect.line > self.latest.line && is_large;
            if sums || (suspect.bare && (lacks_cells || closes || self.undated_rows)) {
                problems.push(refusal(&format!("it says {} beside {amount}", quoted(&suspect.label)), suspect.line));
            }
        }
        let Latest { line, currency, amount, lacks_cells } = &self.latest;
        if problems.is_empty() && self.plain_rows > 2 && *lacks_cells && is_half(currency, *amount) {
            problems.push(refusal(
                &format!("its {amount} is the sum of all other rows, and it lacks cells that they have"),
                *line,
            ));
        }
        problems
    }
}

fn is_within_a_percent(amount: Amount, total: Amount) -> bool {
    let (digits, scale) = total.magnitude().digits_and_scale();
    let (gap, percent) = (amount.magnitude().minus(total.magnitude()), Amount::new(digits, scale + 2));
    matches!((gap, percent), (Ok(gap), Ok(percent)) if gap.magnitude() < percent)
}

fn refusal(evidence: &str, line: u64) -> Problem {
    let message = format!(
        "This looks like a totals row: {evidence}. Leave it out with `skip` under [file], or check it with \
         [[controls]]. If it is a real transaction, set `detect_totals = false` under [file]."
    );
    Problem::new(Reason::BadValue, message).at_line(line)
}

/// Spares nearly every row the search for words. Without an early exit it compiles to vector instructions.
fn has_a_stem(text: &[u8]) -> bool {
    const LANES: usize = 32;
    (0..text.len()).step_by(LANES).any(|start| {
        let (mut window, rest) = ([0; LANES + 2], &text[start..text.len().min(start + LANES + 2)]);
        window[..rest.len()].copy_from_slice(rest);
        let is_at = |place: usize, stem: &[u8]| {
            (0..3).fold(true, |all, index| all & (window[place + index] | 0x20 == stem[index] | 0x20))
        };
        (0..LANES).fold(false, |found, place| STEMS.iter().fold(found, |found, stem| found | is_at(place, stem)))
    })
}

/// `Some` if a cell reads like the label of a total; `Some(true)` if it is only that.
fn label(text: &str) -> Option<bool> {
    if text.len() > TOTALS_LABEL_BYTES {
        return None;
    }
    let is_bare = || words(text).all(|word| is_in(&WORDS, word) || is_in(&QUALIFIERS, word));
    words(text).any(|word| is_in(&WORDS, word)).then(is_bare)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn is_in(known: &[&str], word: &str) -> bool {
    known.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_totals_label(text: &str) -> bool {
    label(text) == Some(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_slips_past_the_stems_wherever_it_stands() {
        for (word, before) in WORDS.iter().flat_map(|word| (0..70).map(move |before| (word, before))) {
            assert!(
                has_a_stem(format!("{}{}", " ".repeat(before), word.to_uppercase()).as_bytes()),
                "{word} after {before}"
            );
        }
    }
}
