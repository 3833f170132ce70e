//! Rows that read as valid data, but whose words say that they are a total.
//!
//! Most totals rows fail on a blank date or vendor. Of the others, one that says nothing else is refused.
//! One that says more may be a payment, so it is only put in doubt.

use crate::limits::{TOTALS_LABEL_BYTES, TOTALS_SUSPECTS};
use crate::read::cut::record::Record;
use crate::read::problem::Problem;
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
    rows_above: u64,
}

/// What a row shows without the others.
#[derive(Clone, Copy)]
pub(in crate::read) struct Looks<'r> {
    filled: u64,
    /// With whether it is bare.
    label: Option<(&'r str, bool)>,
}

impl<'r> Looks<'r> {
    #[inline]
    pub fn of(record: &'r Record) -> Self {
        let find = || record.texts().find_map(|text| Some((text, label(text)?)));
        Self { filled: record.filled_cells(), label: has_a_stem(record.bytes()).then(find).flatten() }
    }
}

pub(in crate::read) struct TotalsWatch {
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
    /// The line of the last unlabelled row with an amount.
    latest_line: u64,
    loss_rows: u64,
    rows_since_subtotal: u64,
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
            latest_line: 0,
            loss_rows: 0,
            rows_since_subtotal: 0,
        }
    }

    pub fn see(&mut self, record: &Record, Looks { filled, label }: Looks<'_>, currency: &str, amount: Amount) {
        let found = label.or_else(|| Some((self.weak_label(record, currency, amount)?, false)));
        if let Some((label, bare)) = found.filter(|_| self.suspects.len() < TOTALS_SUSPECTS) {
            let sums_rows_above = self.plain_totals.of(currency).minus(self.subtotalled.of(currency)) == Ok(amount);
            let rows_above = self.rows_since_subtotal;
            if sums_rows_above {
                self.rows_since_subtotal = 0;
                let _ = self.subtotalled.add(currency, amount);
            }
            let currency = currency.to_owned();
            let label = label.to_owned();
            self.suspects.push(Suspect {
                line: record.line,
                currency,
                amount,
                label,
                bare,
                filled,
                sums_rows_above,
                rows_above,
            });
            return;
        }

        self.always_filled &= filled;
        if amount == Amount::ZERO {
            return;
        }
        (self.latest_line, self.plain_rows, self.rows_since_subtotal) =
            (record.line, self.plain_rows + 1, self.rows_since_subtotal + 1);
        // A total too long to hold is reported where the file is added up.
        let _ = self.plain_totals.add(currency, amount);
        if amount.is_negative() {
            self.loss_rows += 1;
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

    /// The refusals, and the lines that are in doubt.
    pub fn finish(self) -> (Vec<Problem>, Vec<u64>) {
        let mut all = self.plain_totals.clone();
        for suspect in &self.suspects {
            let _ = all.add(&suspect.currency, suspect.amount);
        }
        let is_half =
            |currency: &str, amount: Amount| amount != Amount::ZERO && amount.plus(amount) == Ok(all.of(currency));
        let mut problems = Vec::new();
        let mut doubted = Vec::new();
        for suspect in &self.suspects {
            let Suspect { currency, amount, .. } = suspect;
            let total = self.plain_totals.of(currency);
            let losses = self.plain_losses.of(currency);
            let candidates = [
                (Ok(total), self.plain_rows),
                (Ok(losses), self.loss_rows),
                (total.minus(losses), self.plain_rows - self.loss_rows),
            ];
            let equal = candidates
                .into_iter()
                .filter(|(sum, _)| sum.as_ref().is_ok_and(|sum| sum.magnitude() == amount.magnitude()))
                .map(|(_, rows)| rows);
            // How many rows it is the sum of.
            let summed = equal
                .chain(suspect.sums_rows_above.then_some(suspect.rows_above))
                .chain(is_half(currency, *amount).then_some(0));
            let summed = summed.max().filter(|_| *amount != Amount::ZERO);
            let lacks_cells = self.plain_rows > 0 && self.always_filled & !suspect.filled != 0;
            // A total that is wrong, or that covers skipped rows, still stands last, and outweighs each row or is near
            // their sum.
            let is_large = amount.magnitude() > self.largest || is_within_a_percent(*amount, total);
            let closes = self.plain_rows > 1 && suspect.line > self.latest_line && is_large;
            if suspect.bare && (summed.is_some() || lacks_cells || closes || self.undated_rows) {
                problems.push(refusal(&format!("it says {} beside {amount}", quoted(&suspect.label)), suspect.line));
            } else if summed.is_some_and(|rows| rows > 1) {
                doubted.push(suspect.line);
            }
        }
        (problems, doubted)
    }
}

pub fn is_within_a_percent(amount: Amount, total: Amount) -> bool {
    let (digits, scale) = total.magnitude().digits_and_scale();
    let gap = amount.magnitude().minus(total.magnitude());
    let percent = Amount::new(digits, scale + 2);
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
    let is_in = |window: &[u8; LANES + 2]| {
        let is_at = |place: usize, stem: &[u8]| {
            (0..3).fold(true, |all, index| all & (window[place + index] | 0x20 == stem[index] | 0x20))
        };
        (0..LANES).fold(false, |found, place| STEMS.iter().fold(found, |found, stem| found | is_at(place, stem)))
    };
    let Some(last) = text.last_chunk() else {
        let mut padded = [0; LANES + 2];
        padded[..text.len()].copy_from_slice(text);
        return is_in(&padded);
    };
    (0..text.len()).step_by(LANES).any(|start| is_in(text[start..].first_chunk().unwrap_or(last)))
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
                [0, 40]
                    .into_iter()
                    .all(|after| has_a_stem(format!("{:before$}{}{:after$}", "", word.to_uppercase(), "").as_bytes())),
                "{word} after {before}"
            );
        }
    }
}
