//! How figures are written: their decimal mark, and whether they count cents.

use itertools::Itertools;

use super::Roles;
use crate::propose::answers::{Answers, Offer, Question, Remarks, Unit, Use};
use crate::propose::profile::{Holds, Profile, amount, parsed};
use crate::propose::vocabulary::{MINOR_UNITS, NOT_MONEY, is_east_asian};
use crate::value::currency;
use crate::value::number::{self, DecimalMark, NumberError};
use crate::{Amount, quoted};

const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];

impl Roles<'_> {
    pub(super) fn read_figures(&mut self, answers: &Answers, remarks: &mut Remarks) {
        self.decimal_mark = answers.decimal_mark.or_else(|| self.choose_decimal_mark(remarks));
        let of_column = |profile: &Profile<'_>| {
            let is_read = profile.holds != Holds::Text || self.uses[profile.place] != Use::Detail;
            profile.texts.iter().map(|text| is_read.then(|| amount(text, self.decimal_mark)).flatten()).collect()
        };
        self.figures = self.profiles.iter().map(of_column).collect();
    }

    /// Those of its data rows that are not zero.
    pub(super) fn moved_in(&self, place: usize) -> impl Iterator<Item = Amount> {
        self.figures[place].iter().flatten().copied().filter(|figure| *figure != Amount::ZERO)
    }

    pub fn sum_of_column(&self, place: usize) -> Option<Amount> {
        self.moved_in(place).try_fold(Amount::ZERO, Amount::plus).ok()
    }

    /// Plain figures with a point leave it unset, so that such a file is still read once it is saved in another locale.
    fn choose_decimal_mark(&self, remarks: &mut Remarks) -> Option<DecimalMark> {
        let columns = self
            .profiles
            .iter()
            .filter(|profile| profile.holds == Holds::Decimals && !profile.says(&NOT_MONEY))
            .collect_vec();
        let named = columns.iter().copied().filter(|profile| profile.is_named_as_money()).collect_vec();
        let figures = if named.is_empty() { columns } else { named }
            .into_iter()
            .flat_map(|profile| profile.written.clone())
            .collect_vec();
        let fits = |text: &str, mark: DecimalMark| number::parse(text, Some(mark)).is_ok();
        let is_shown = |mark: &DecimalMark| {
            figures.iter().any(|text| MARKS.iter().all(|other| fits(text, *other) == (other == mark)))
        };
        let doubt = figures.iter().find(|text| number::parse(text, None) == Err(NumberError::Ambiguous));
        let has_east_asian_headers = self.profiles.iter().any(|profile| is_east_asian(profile.header));
        match (&MARKS.into_iter().filter(is_shown).collect_vec()[..], doubt) {
            ([DecimalMark::Point], None) if !figures.iter().any(|text| text.contains(',')) => None,
            (&[mark], _) => {
                remarks.guesses.push(format!("The decimal mark is \"{mark}\", as the figures show."));
                Some(mark)
            }
            ([], Some(doubt)) if has_east_asian_headers && doubt.contains(',') => Some(DecimalMark::Point),
            (_, Some(doubt)) => {
                let reading = |mark: DecimalMark| {
                    Some(Offer::new(parsed(doubt, Some(mark))?.amount(0).ok()?.to_string(), "decimal_mark", mark))
                };
                remarks.questions.push(Question::new(
                    format!("Which number is {}?", quoted(doubt)),
                    "Under [file], set decimal_mark = \".\" or decimal_mark = \",\".",
                    MARKS.into_iter().filter_map(reading),
                ));
                None
            }
            (_, None) => None,
        }
    }

    pub(super) fn choose_unit(&mut self, answers: &Answers, remarks: &mut Remarks) {
        let money = self.money_places().into_iter().map(|place| &self.profiles[place]).collect_vec();
        let is_bare = |profile: &&Profile<'_>| {
            profile.texts.iter().all(|text| text.bytes().all(|byte| byte.is_ascii_digit() || b"+-".contains(&byte)))
        };
        let Some(first) = money.first().filter(|_| answers.unit.is_none() && money.iter().all(is_bare)) else {
            self.is_in_minor_units = answers.unit == Some(Unit::Minor);
            return;
        };
        let codes = match self.column(Use::Currency) {
            Some(column) => column.distinct().into_iter().map(str::to_uppercase).collect(),
            None => Vec::from_iter(self.constant_currency.clone()),
        };
        let has_no_cents = !codes.is_empty() && codes.iter().all(|code| currency::decimals(code) == 0);
        // A bank's statement is written for people.
        let is_for_people = is_east_asian(first.header) || self.proof.is_some() && self.column(Use::Currency).is_none();
        let balance = self.proof.as_ref().map(|proof| &self.profiles[proof.balance]);
        if first.says(&MINOR_UNITS) {
            self.is_in_minor_units = true;
            remarks.guesses.push(format!("{} is in its currency's smallest unit, as its header says.", first.named()));
        } else if !has_no_cents && !is_for_people && balance.as_ref().is_none_or(is_bare) {
            remarks.questions.push(Question::new(
                format!("Every figure in {} is a whole number. What does it count?", first.named()),
                "For cents, give the amount `implied_decimals = \"currency\"`, or 2.",
                [
                    Offer::new("Whole units, such as dollars", "unit", Unit::Whole),
                    Offer::new("The smallest unit, such as cents", "unit", Unit::Minor),
                ],
            ));
        }
    }
}
