//! Which amounts are money out, where a minus does not say so.

use std::collections::BTreeMap;

use super::Roles;
use crate::propose::answers::{Answer, Answers, Question, Remarks, Use};
use crate::propose::profile::Profile;
use crate::value::number::{self, DecimalMark, Direction};
use crate::{Amount, limits, quoted};

/// What a column may say of a debit, and what it then says of a credit.
const DIRECTIONS: &[(&str, &str)] = &[
    ("DR", "CR"),
    ("D", "C"),
    ("DEBIT", "CREDIT"),
    ("DBIT", "CRDT"),
    ("S", "H"),
    ("SOLL", "HABEN"),
    ("AF", "BIJ"),
    ("OUT", "IN"),
    ("-", "+"),
    ("WITHDRAWAL", "DEPOSIT"),
    ("REFUND", "SALE"),
    ("REFUND", "CHARGE"),
    ("EXPENSE", "INCOME"),
    ("LASTSCHRIFT", "GUTSCHRIFT"),
    ("DÉBIT", "CRÉDIT"),
    ("D", "K"),
];

fn known(text: &str) -> Option<Direction> {
    let text = text.to_uppercase();
    DIRECTIONS.iter().find_map(|&(debit, credit)| {
        (text == debit).then_some(Direction::Debit).or((text == credit).then_some(Direction::Credit))
    })
}

fn gives_sign(profile: &Profile<'_>) -> bool {
    let texts = profile.distinct();
    let has = |word: &str| texts.iter().any(|text| text.to_uppercase() == word);
    let has_a_pair_of_words = DIRECTIONS.iter().any(|(debit, credit)| debit.len() > 1 && has(debit) && has(credit));
    // Only credits, or only debits, may be there by chance; only the header can then tell.
    let is_named = profile.says(&["sign", "direction"])
        || profile.words.iter().filter(|word| known(word).is_some()).count() > 1
        || profile.says(&["dr", "cr", "debit"]);
    let are_all_known = texts.iter().all(|text| known(text).is_some());
    profile.is_complete()
        && texts.len() <= limits::MARKER_VALUES
        && (has_a_pair_of_words || are_all_known && (texts.len() > 1 || is_named))
}

fn in_or_out(answer: impl Fn(Direction) -> Answer) -> Vec<(String, Answer)> {
    vec![("Money in".to_owned(), answer(Direction::Credit)), ("Money out".to_owned(), answer(Direction::Debit))]
}

impl Roles<'_> {
    pub(super) fn choose_sign(&mut self, amount: &Profile<'_>, answers: &Answers, remarks: &mut Remarks) {
        let mark = self.decimal_mark.or(Some(DecimalMark::Point));
        let numbers = amount
            .texts
            .iter()
            .filter_map(|text| number::parse(text, None).or_else(|_| number::parse(text, mark)).ok());
        let said: Vec<Option<Direction>> =
            numbers.filter(|number| number.amount(0) != Ok(Amount::ZERO)).map(|number| number.direction).collect();
        if said.iter().any(Option::is_some) {
            return self.choose_unmarked(&said, answers, remarks);
        }
        if amount.amounts(self.decimal_mark).all(|amount| amount >= Amount::ZERO) {
            self.guess(
                Use::Sign,
                remarks,
                "says which amounts are debits, and those are negated. Any other word there is refused",
                gives_sign,
            );
        }
        let Some(sign) = self.column(Use::Sign) else { return };
        let spellings: BTreeMap<String, &str> =
            sign.texts.iter().rev().map(|text| (text.to_lowercase(), *text)).collect();
        for text in spellings.into_values().take(limits::MARKER_VALUES) {
            let direction = answers.directions.get(text).copied().or_else(|| known(text));
            self.directions.push((text.to_owned(), direction));
            if direction.is_none() {
                let mut options = in_or_out(|direction| Answer::Direction(text.to_owned(), direction));
                options
                    .push((format!("{} gives no sign", sign.named()), Answer::Uses(vec![(sign.place, Use::Detail)])));
                remarks.questions.push(Question {
                    text: format!(
                        "What is a row whose {} is {}?",
                        sign.named(),
                        if text.is_empty() { "blank".to_owned() } else { quoted(text) }
                    ),
                    edit: "In the amount's `sign`, add it to `is` for money out, or to `otherwise` for money in."
                        .to_owned(),
                    options,
                });
            }
        }
    }

    fn choose_unmarked(&mut self, said: &[Option<Direction>], answers: &Answers, remarks: &mut Remarks) {
        let has = |direction| said.contains(&direction);
        let (guess, words) = match (has(Some(Direction::Credit)), has(Some(Direction::Debit))) {
            _ if !has(None) => return,
            (true, false) => (Some(Direction::Debit), "Only credits are marked, so an amount without CR is money out."),
            (false, true) => (Some(Direction::Credit), "Only debits are marked, so an amount without DR is money in."),
            _ => (None, ""),
        };
        (self.unmarked, self.has_unmarked) = (answers.unmarked.or(guess), true);
        match self.unmarked {
            Some(_) => remarks.guesses.extend(answers.unmarked.is_none().then(|| words.to_owned())),
            None => remarks.questions.push(Question {
                text: "What is an amount without CR or DR?".to_owned(),
                edit: "Under [file], set unmarked = \"credit\" or unmarked = \"debit\".".to_owned(),
                options: in_or_out(Answer::Unmarked),
            }),
        }
    }

    /// The sample's texts for a direction or, if it has none, those that usually go with the other's.
    pub fn texts_for(&self, wanted: Direction) -> Vec<&str> {
        let seen =
            self.directions.iter().filter(|(_, direction)| *direction == Some(wanted)).map(|(text, _)| text.as_str());
        let mut texts: Vec<&str> = seen.collect();
        if texts.is_empty() {
            let has = |word: &str| self.directions.iter().any(|(text, _)| text.to_uppercase() == word);
            let pairs = DIRECTIONS
                .iter()
                .map(|&(debit, credit)| if wanted == Direction::Debit { (debit, credit) } else { (credit, debit) });
            texts.extend(pairs.filter(|(own, other)| has(other) && !has(own)).map(|(own, _)| own).take(1));
        }
        texts
    }
}
