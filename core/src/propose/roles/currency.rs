//! Which currency an amount is in.

use itertools::Itertools;

use super::Roles;
use super::amount::prefer;
use crate::Amount;
use crate::propose::answers::{Answers, Offer, Question, Remarks, Use};
use crate::propose::profile::{Holds, Profile, parsed};
use crate::propose::vocabulary::{AMOUNT, BALANCE, CURRENCY, FEE, FOREIGN, NOT_MONEY};
use crate::value::currency;

impl<'a> Roles<'a> {
    /// Those that could be this figure's, by their headers: `Foreign Currency` goes with `Foreign Amount`.
    pub(super) fn currency_columns_of(&self, money: &Profile<'_>) -> Vec<&'a Profile<'a>> {
        let own_words =
            |profile: &'a Profile<'a>| profile.words.iter().filter(|word| !CURRENCY.has(word) && !AMOUNT.has(word));
        let others = self
            .profiles
            .iter()
            .filter(|other| other.has_figures() && other.place != money.place && !other.says(&BALANCE))
            .collect_vec();
        let filled = |profile: &Profile<'_>| profile.texts.iter().map(|text| text.is_empty()).collect_vec();
        let is_anothers = |profile: &&'a Profile<'a>| {
            let by_name = own_words(profile)
                .any(|word| !money.words.contains(word) && others.iter().any(|other| other.words.contains(word)));
            let by_rows = !profile.is_complete() && others.iter().any(|other| filled(other) == filled(profile));
            by_name
                || by_rows
                || [&FOREIGN, &FEE, &NOT_MONEY].into_iter().any(|words| profile.says(words) && !money.says(words))
        };
        let mut columns =
            self.free().filter(|profile| profile.holds == Holds::Currencies && !is_anothers(profile)).collect_vec();
        prefer(&mut columns, |profile| profile.says(&CURRENCY));
        prefer(&mut columns, |profile| own_words(profile).any(|word| money.words.contains(word)));
        prefer(&mut columns, |profile| profile.is_complete());
        columns
    }

    pub(super) fn choose_currency(&mut self, answers: &Answers, remarks: &mut Remarks) {
        let Some(money) = self.money().filter(|_| self.column(Use::Currency).is_none()) else { return };
        let sides = self.money_places().into_iter().map(|place| &self.profiles[place]).collect_vec();
        let told = answers.currency.clone().or_else(|| sides.iter().find_map(|side| in_header(side)));
        let mut columns = if told.is_some() { Vec::new() } else { self.currency_columns_of(money) };
        if let Some(proof) = &self.proof {
            // One balance is in one currency.
            columns.retain(|column| {
                proof.account.is_some() || column.distinct().iter().map(|code| code.to_uppercase()).all_equal()
            });
            prefer(&mut columns, |column| proof.account == Some(column.place));
        }
        let are_alike = columns.iter().map(|column| column.texts.join(" ").to_uppercase()).all_equal();
        match columns.iter().min_by_key(|column| column.words.len()) {
            Some(first) if are_alike && self.has_a_currency_for_all_money(first) => {
                return self
                    .guess(Use::Currency, remarks, "is the amount's currency", |profile| profile.place == first.place);
            }
            Some(_) => return remarks.questions.push(which_currency(&columns)),
            None => {}
        }
        let marks = sides.iter().flat_map(|side| &side.written).filter_map(|text| parsed(text, self.decimal_mark));
        let marks = marks.flat_map(|number| number.marks).flatten().unique().collect_vec();
        let is_named = |profile: &&Profile<'_>| {
            profile.holds == Holds::Currencies || profile.holds == Holds::Text && profile.says(&CURRENCY)
        };
        let unplaced =
            self.free().filter(is_named).filter(|profile| !profile.says(&FOREIGN) && !profile.says(&FEE)).collect_vec();
        if told.is_none() && sides.len() == 1 && marks.len() > 1 && marks.iter().all(|mark| currency::is_code(mark)) {
            self.is_currency_in_amount = true;
            return remarks.guesses.push("Each amount names its own currency.".to_owned());
        }
        let in_words = || {
            unplaced
                .iter()
                .filter(|profile| profile.holds == Holds::Text && profile.has_one_value())
                .find_map(|profile| only_meaning(profile.texts[0]))
        };
        self.constant_currency = told.or_else(|| marks.iter().find_map(|mark| only_meaning(mark))).or_else(in_words);
        let varied =
            unplaced.into_iter().filter(|profile| profile.is_complete() && !profile.has_one_value()).collect_vec();
        match &self.constant_currency {
            Some(code) => {
                remarks.guesses.push(format!("No column gives the currency, so all amounts are taken as {code}."))
            }
            None if self.proof.is_none() && !varied.is_empty() => remarks.questions.push(which_currency(&varied)),
            None => remarks.guesses.push("Nothing gives the currency, so totals carry none.".to_owned()),
        }
    }

    fn has_a_currency_for_all_money(&self, column: &Profile<'_>) -> bool {
        let moves = self.chosen_money().map(|money| self.moves(money, column.texts.len())).unwrap_or_default();
        column
            .texts
            .iter()
            .zip(moves)
            .all(|(code, moved)| !code.is_empty() || moved.unwrap_or_default() == Amount::ZERO)
    }
}

fn which_currency(columns: &[&Profile<'_>]) -> Question {
    let offers = columns.iter().map(|profile| Offer::of_columns(profile.named(), [(profile.place, Use::Currency)]));
    let none = Offer::of_columns(
        "None: all amounts are in one currency",
        columns.iter().map(|profile| (profile.place, Use::Detail)),
    );
    Question::new(
        "Which column is the amount's currency?",
        "Give that column role = \"currency\".",
        offers.chain([none]),
    )
}

/// As in `Betrag (€)`, `Amount USD` or `Débit euros`.
fn in_header(money: &Profile<'_>) -> Option<String> {
    let words =
        money.header.split(['(', ')', '[', ']', '（', '）', ' ', '_', ',', '/']).filter(|word| !word.is_empty());
    // A small "all" or "top" is a word, and "DR" no dram.
    let is_a_mark = |word: &&str| {
        let is_a_word = word.chars().all(|letter| letter.is_ascii_alphabetic());
        !is_a_word || word.to_lowercase().starts_with("eur") || word.len() == 3 && word.to_uppercase() == *word
    };
    words.filter(is_a_mark).find_map(only_meaning)
}

fn only_meaning(mark: &str) -> Option<String> {
    match currency::meanings(mark)[..] {
        [only] => Some(only.to_owned()),
        // The other pounds are pegged to it, or are written with their letters.
        _ => (mark == "£").then(|| "GBP".to_owned()),
    }
}
