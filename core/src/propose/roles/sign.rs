//! Which amounts are money out, where a minus does not say so.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Roles;
use crate::propose::answers::{Answers, Offer, Question, Remarks, Use, sign_field};
use crate::propose::profile::{Holds, Profile, amount, parsed};
use crate::propose::table::Table;
use crate::propose::vocabulary::{DETAIL, FEE, IDENTIFIER, IN, KIND, OUT, STATUS};
use crate::value::number::Direction;
use crate::{Amount, limits, listed, quoted};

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
    ("SENT", "RECEIVED"),
    ("REFUND", "SALE"),
    ("EXPENSE", "INCOME"),
    ("LASTSCHRIFT", "GUTSCHRIFT"),
    ("DÉBIT", "CRÉDIT"),
    ("D", "K"),
];
/// A stated total is tried with every direction of at most so many texts.
const TRIED_TEXTS: usize = 8;
/// A column with more is taken for a direction only by its header or its words.
const FEW_TEXTS: usize = 6;

/// Texts in lower case.
type Meanings = BTreeMap<String, Direction>;

/// What a column's words say. A refund is money out for a seller and in for a buyer, so its company decides.
fn by_words(profile: &Profile<'_>) -> Meanings {
    let texts = profile.distinct().into_iter().map(str::to_lowercase).collect_vec();
    let has = |words: &[&str]| texts.iter().any(|text| words.contains(&text.as_str()));
    let (sales, refunds) = (["sale", "sales", "capture"], ["refund", "refunds", "return", "returns"]);
    let is_a_sellers = has(&sales) || has(&["charge"]) && has(&refunds);
    let meaning = |text: &str| match text {
        "d" | "s" | "-" => Some(Direction::Debit),
        "c" | "k" | "h" | "+" => Some(Direction::Credit),
        _ if OUT.has(text) || FEE.has(text) || is_a_sellers && refunds.contains(&text) => Some(Direction::Debit),
        _ => (IN.has(text) || is_a_sellers && (sales.contains(&text) || text == "charge")).then_some(Direction::Credit),
    };
    let mut known: Meanings = texts.iter().filter_map(|text| Some((text.clone(), meaning(text)?))).collect();
    // One letter may be a size or a class, unless its opposite or the header says otherwise.
    let is_a_pair = DIRECTIONS.iter().any(|(debit, credit)| {
        texts.iter().sorted().eq([debit, credit].map(|text| text.to_lowercase()).iter().sorted())
    });
    known.retain(|text, _| text.chars().count() > 1 || is_a_pair || is_named_as_direction(profile) && texts.len() == 1);
    known
}

fn is_named_as_direction(profile: &Profile<'_>) -> bool {
    let is_two_letters = matches!(&profile.words[..], [one, other] if one.len() == 1 && other.len() == 1);
    profile.says(&KIND) && !profile.says(&DETAIL) || profile.says(&OUT) && profile.says(&IN) || is_two_letters
}

/// For a column whose words say nothing.
fn may_be_direction(profile: &Profile<'_>) -> bool {
    let texts = profile.texts.iter().unique().take(limits::MARKER_VALUES + 1).collect_vec();
    let are_words = texts.iter().all(|text| text.len() == 1 || !text.contains(char::is_numeric));
    let are_few =
        texts.len() <= FEW_TEXTS && (texts.len() < profile.texts.len() || texts.iter().all(|text| !text.contains(' ')));
    let is_something_else = profile.says(&DETAIL) || profile.says(&IDENTIFIER) || STATUS.has(profile.header);
    let may_all_be_debits = matches!(texts[..], [&"D" | &"S"]) && !is_something_else;
    may_all_be_debits
        || texts.len() > 1 && (is_named_as_direction(profile) || are_words && are_few && !is_something_else)
}

fn in_or_out(field: &str) -> [Offer; 2] {
    [Offer::new("Money in", field, Direction::Credit), Offer::new("Money out", field, Direction::Debit)]
}

impl<'a> Roles<'a> {
    pub(super) fn choose_sign(&mut self, table: &Table<'_>, answers: &Answers, remarks: &mut Remarks) {
        let Some(amount) = self.column(Use::Amount) else { return };
        let numbers = amount.texts.iter().filter_map(|text| parsed(text, self.decimal_mark));
        let said =
            numbers.filter(|number| number.amount(0) != Ok(Amount::ZERO)).map(|number| number.direction).collect_vec();
        if said.iter().any(Option::is_some) {
            return self.choose_unmarked(&said, answers, remarks);
        }
        let Some((place, meanings, ground)) = self.find_sign(table, amount.place, remarks) else { return };
        let sign = &self.profiles[place];
        self.uses[place] = Use::Sign;
        remarks.guesses.push(format!(
            "{} says which amounts are money out, {ground}. Any other word there is refused.",
            sign.named()
        ));
        for text in
            sign.texts.iter().copied().unique_by(|text| text.to_lowercase()).sorted().take(limits::MARKER_VALUES)
        {
            let direction = answers.directions.get(text).or(meanings.get(&text.to_lowercase())).copied();
            self.directions.push((text.to_owned(), direction));
            if direction.is_none() {
                let no_sign = Offer::of_columns(format!("{} gives no sign", sign.named()), [(place, Use::Detail)]);
                remarks.questions.push(Question::new(
                    format!(
                        "What is a row whose {} is {}?",
                        sign.named(),
                        if text.is_empty() { "blank".to_owned() } else { quoted(text) }
                    ),
                    "In the amount's `sign`, add it to `is` for money out, or to `otherwise` for money in.",
                    in_or_out(&sign_field(text)).into_iter().chain([no_sign]),
                ));
            }
        }
    }

    /// The column's place, what is known of its texts, and on what ground.
    fn find_sign(
        &self,
        table: &Table<'_>,
        amount: usize,
        remarks: &mut Remarks,
    ) -> Option<(usize, Meanings, &'static str)> {
        let told = self.column(Use::Sign);
        let is_few = |profile: &&Profile<'_>| {
            matches!(profile.holds, Holds::Text | Holds::Digits) && profile.distinct().len() <= limits::MARKER_VALUES
        };
        let columns = told.map_or_else(|| self.free().filter(is_few).collect_vec(), |told| vec![told]);
        let is_whole = |(profile, known): &(&Profile<'_>, Meanings)| {
            profile.texts.iter().all(|text| known.contains_key(&text.to_lowercase()))
        };
        let worded = columns.iter().map(|&profile| (profile, by_words(profile))).filter(|(_, known)| !known.is_empty());
        let (whole, partly): (Vec<_>, Vec<_>) = worded.partition(is_whole);
        let whole = whole.into_iter().filter(|(profile, known)| self.lacks_the_signs_of(amount, profile, known));
        if let Some((profile, known)) =
            whole.max_by_key(|(profile, known)| (known.values().unique().count(), is_named_as_direction(profile)))
        {
            return Some((profile.place, known, "by its words"));
        }
        if let Some((place, proven)) = self.proven_sign() {
            let known = by_words(&self.profiles[place]).into_iter().chain(proven).collect();
            return Some((place, known, "as the balance shows"));
        }
        let balance_falls = self.proof.as_ref().map(|proof| proof.directions.is_some());
        if told.is_none() && (balance_falls == Some(false) || self.moved_in(amount).any(Amount::is_negative)) {
            return None;
        }
        // A payee may be called "Deposit".
        let partly = partly.into_iter().filter(|(profile, _)| told.is_some() || !profile.says(&DETAIL)).collect_vec();
        let unclear =
            columns.iter().copied().filter(|profile| told.is_some() || may_be_direction(profile)).collect_vec();
        let stated = self.stated_figures(table);
        let candidates = partly.iter().cloned().chain(unclear.iter().map(|&profile| (profile, Meanings::new())));
        if let Some((place, known)) =
            candidates.filter_map(|(profile, known)| self.by_stated_total(amount, profile, known, &stated)).next()
        {
            return Some((place, known, "as the stated total shows"));
        }
        if let Some((profile, known)) = partly.into_iter().next().or(told.map(|told| (told, Meanings::new()))) {
            return Some((profile.place, known, "by its words"));
        }
        let is_totalled = self.sum_of_column(amount).is_some_and(|total| stated.contains(&total));
        if balance_falls == Some(true) || !unclear.is_empty() && !is_totalled {
            remarks.questions.push(which_sign(&unclear, balance_falls.is_some()));
        }
        None
    }

    /// Whether money in and money out are both written without a minus, reversals aside.
    fn lacks_the_signs_of(&self, amount: usize, column: &Profile<'_>, known: &Meanings) -> bool {
        let rows = column
            .texts
            .iter()
            .zip(&self.figures[amount])
            .filter(|(_, figure)| figure.unwrap_or_default() != Amount::ZERO);
        let sides = rows
            .map(|(text, figure)| (known.get(&text.to_lowercase()), figure.is_some_and(Amount::is_negative)))
            .into_group_map();
        let has_minus = sides.values().flatten().any(|is_negative| *is_negative);
        let is_unsigned =
            |minuses: &Vec<bool>| minuses.iter().filter(|is_negative| **is_negative).count() * 2 < minuses.len();
        sides.values().all(is_unsigned) && (sides.len() == 2 || !has_minus)
    }

    fn stated_figures(&self, table: &Table<'_>) -> Vec<Amount> {
        let cells = table.titles.iter().chain(table.others.iter().copied()).flat_map(|row| row.filled());
        cells
            .filter_map(|(_, text)| amount(text, self.decimal_mark))
            .filter(|figure| table.is_whole && *figure != Amount::ZERO)
            .collect()
    }

    /// The one way to sign the column's texts, with some money in and some out, that gives a figure which the file states.
    fn by_stated_total(
        &self,
        amount: usize,
        column: &Profile<'_>,
        known: Meanings,
        stated: &[Amount],
    ) -> Option<(usize, Meanings)> {
        let texts = column.texts.iter().map(|text| text.to_lowercase()).collect_vec();
        let open = texts.iter().unique().filter(|text| !known.contains_key(*text)).collect_vec();
        if stated.is_empty() || open.len() > TRIED_TEXTS {
            return None;
        }
        let signings = open
            .iter()
            .map(|text| [Direction::Credit, Direction::Debit].map(|direction| ((*text).clone(), direction)))
            .multi_cartesian_product();
        let gives_stated = |meanings: &Meanings| {
            let signed = |(text, figure): (&String, &Option<Amount>)| {
                figure.map(|figure| if meanings[text] == Direction::Debit { figure.negated() } else { figure })
            };
            let total = texts.iter().zip(&self.figures[amount]).filter_map(signed).try_fold(Amount::ZERO, Amount::plus);
            !meanings.values().all_equal() && total.is_ok_and(|total| stated.contains(&total))
        };
        let all = signings.map(|signing| known.clone().into_iter().chain(signing).collect::<Meanings>());
        Some((column.place, all.filter(gives_stated).exactly_one().ok()?))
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
            None => remarks.questions.push(Question::new(
                "What is an amount without CR or DR?",
                "Under [file], set unmarked = \"credit\" or unmarked = \"debit\".",
                in_or_out("unmarked"),
            )),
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

fn which_sign(columns: &[&Profile<'_>], balance_falls: bool) -> Question {
    let offer = |profile: &&Profile<'_>| {
        Offer::of_columns(format!("{} ({})", profile.named(), listed(profile.examples())), [(profile.place, Use::Sign)])
    };
    let none = Offer::of_columns("None: all are money in", columns.iter().map(|profile| (profile.place, Use::Detail)));
    let fact =
        if balance_falls { "No amount has a minus, though the balance falls." } else { "No amount has a minus." };
    Question::new(
        format!("{fact} Which column says whether a row is money in or out?"),
        "Give the amount a `sign` that tests that column.",
        columns.iter().map(offer).chain((!balance_falls).then_some(none)),
    )
}
