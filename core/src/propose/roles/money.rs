//! Which figure counts, with which sign, in which currency.

use super::{BALANCES, Roles};
use crate::propose::answers::Use;
use crate::propose::profile::{Holds, Profile, amount};
use crate::propose::table::{Table, is_number};
use crate::propose::{Answer, Answers, Question, Remarks};
use crate::value::number::{DecimalMark, NumberError};
use crate::value::{currency, number};
use crate::{Amount, quoted};

const AMOUNTS: &[&str] = &["amount", "amt", "betrag", "umsatz", "montant", "importe", "importo", "bedrag", "valor"];
const RIVALS: &[&str] = &["net", "gross", "fee", "fees"];
const NOT_MONEY: &[&str] = &["rate", "quantity", "qty", "percent", "units"];
const DEBITS: &[&str] = &["debit", "debits", "débit", "withdrawal", "withdrawals", "out", "soll"];
const CREDITS: &[&str] = &["credit", "credits", "crédit", "deposit", "deposits", "in", "haben"];
const CURRENCIES: &[&str] = &["currency", "ccy", "währung", "devise", "moneda", "valuta"];
const HUNDREDTHS: &[&str] = &["cents", "cent", "pence", "minor"];
const OFFERED_AMOUNTS: usize = 12;

impl<'a> Roles<'a> {
    pub(super) fn choose_money(&mut self, table: &Table<'_>, answers: &Answers, remarks: &mut Remarks) {
        self.choose_decimal_mark(answers, remarks);
        if ![Use::Amount, Use::Debit, Use::Credit].iter().any(|wanted| self.uses.contains(wanted)) {
            self.choose_amount(table, remarks);
        }
        if let Some(debit) = self.column(Use::Debit) {
            let (below, above): (Vec<_>, Vec<_>) = debit
                .amounts(self.decimal_mark)
                .filter(|amount| *amount != Amount::ZERO)
                .partition(|amount| *amount < Amount::ZERO);
            self.is_debit_signed = below.len() > above.len();
            let how = if self.is_debit_signed {
                "already carry their minus, so they are added"
            } else {
                "are written without a minus, so they are subtracted"
            };
            remarks.guesses.push(format!("The figures in {} {how}.", debit.named()));
        }
        let money = self.column(Use::Amount).or(self.column(Use::Credit));
        if let Some(amount) = self.column(Use::Amount) {
            self.choose_sign(amount, answers, remarks);
            if !answers.is_in_hundredths && amount.texts.iter().all(|text| !text.contains(['.', ','])) {
                self.is_in_hundredths = amount.says(HUNDREDTHS);
                remarks.guesses.push(match self.is_in_hundredths {
                    true => format!("{} is in hundredths, as its header says.", amount.named()),
                    false => "Every amount is a whole number, and is read as one. If they are cents, add \
                              `implied_decimals = 2`."
                        .to_owned(),
                });
            }
        }
        self.choose_currency(money, answers, remarks);
    }

    /// Left unset where it can be, so that a file saved again in another locale is still read.
    fn choose_decimal_mark(&mut self, answers: &Answers, remarks: &mut Remarks) {
        let figures = || {
            self.profiles.iter().filter(|profile| profile.holds == Holds::Decimals).flat_map(|profile| &profile.written)
        };
        self.decimal_mark = answers.decimal_mark;
        let Some(doubt) = figures()
            .find(|text| number::parse(text, None) == Err(NumberError::Ambiguous))
            .filter(|_| answers.decimal_mark.is_none())
        else {
            return;
        };
        let marks = [DecimalMark::Point, DecimalMark::Comma];
        let fitting: Vec<_> = marks
            .into_iter()
            .filter(|&mark| figures().all(|text| *text == "-" || number::parse(text, Some(mark)).is_ok()))
            .collect();
        if let [mark] = fitting[..] {
            self.decimal_mark = Some(mark);
            return remarks.guesses.push(format!("The decimal mark is \"{mark}\", as other figures show."));
        }
        let reading = |mark: DecimalMark| {
            Some((number::parse(doubt, Some(mark)).ok()?.amount(0).ok()?.to_string(), Answer::DecimalMark(mark)))
        };
        remarks.questions.push(Question {
            text: format!("Which number is {}?", quoted(doubt)),
            edit: "Under [file], set decimal_mark = \".\" or decimal_mark = \",\".".to_owned(),
            options: marks.into_iter().filter_map(reading).collect(),
        });
    }

    fn choose_amount(&mut self, table: &Table<'_>, remarks: &mut Remarks) {
        let is_money = |profile: &&Profile<'_>| !profile.says(NOT_MONEY) && !profile.says(BALANCES);
        let figures: Vec<_> = self
            .free()
            .filter(|profile| matches!(profile.holds, Holds::Decimals | Holds::Nothing))
            .filter(is_money)
            .collect();
        let debits = figures.iter().filter(|profile| profile.says(DEBITS));
        let credits = figures.iter().filter(|profile| profile.says(CREDITS));
        let pairs: Vec<_> = debits
            .zip(credits)
            .filter(|(debit, credit)| {
                debit.place != credit.place && (debit.holds, credit.holds) != (Holds::Nothing, Holds::Nothing)
            })
            .collect();
        let is_paired = |profile: &Profile<'_>| {
            pairs.iter().any(|(debit, credit)| [debit.place, credit.place].contains(&profile.place))
        };
        let mut singles: Vec<_> =
            figures.iter().copied().filter(|profile| profile.is_complete() && !is_paired(profile)).collect();
        if singles.is_empty() && pairs.is_empty() {
            singles = self
                .free()
                .filter(|profile| profile.texts.iter().all(|text| is_number(text)))
                .filter(is_money)
                .collect();
        }
        let stated: Vec<Amount> = table
            .others
            .iter()
            .flat_map(|row| row.filled())
            .filter_map(|(_, text)| amount(text, self.decimal_mark))
            .collect();
        let is_totalled = |profile: &Profile<'_>| {
            let total = profile.amounts(self.decimal_mark).try_fold(Amount::ZERO, Amount::plus);
            total.is_ok_and(|total| total != Amount::ZERO && stated.contains(&total))
        };
        let marked: Vec<_> =
            singles.iter().copied().filter(|profile| profile.is_called(AMOUNTS) || is_totalled(profile)).collect();
        if marked.len() == 1 && !figures.iter().any(|profile| profile.says(RIVALS)) {
            singles = marked;
        }

        let paired = pairs.iter().map(|(debit, credit)| {
            (
                format!("{} less {}", credit.named(), debit.named()),
                vec![(debit.place, Use::Debit), (credit.place, Use::Credit)],
            )
        });
        let options: Vec<_> =
            paired.chain(singles.iter().map(|profile| (profile.named(), vec![(profile.place, Use::Amount)]))).collect();
        if let [(label, uses)] = &options[..] {
            uses.iter().for_each(|&(place, chosen)| self.uses[place] = chosen);
            return remarks.guesses.push(format!("{label} is the amount."));
        }
        remarks.questions.push(Question {
            text: "Which figure should reporting add up?".to_owned(),
            edit: "Give that column role = \"amount\".".to_owned(),
            options: options
                .into_iter()
                .take(OFFERED_AMOUNTS)
                .map(|(label, uses)| (label, Answer::Uses(uses)))
                .collect(),
        });
    }

    fn choose_currency(&mut self, money: Option<&Profile<'_>>, answers: &Answers, remarks: &mut Remarks) {
        let mut columns: Vec<_> =
            self.free().filter(|profile| profile.holds == Holds::Currencies && profile.is_complete()).collect();
        // `Foreign Currency` goes with `Foreign Amount`, and a header that names its currency needs no column.
        let other_figures: Vec<_> = self.free().filter(|profile| profile.holds == Holds::Decimals).collect();
        let is_anothers = |profile: &Profile<'_>| {
            profile.words.iter().any(|word| {
                other_figures.iter().any(|figure| figure.says(&[word]))
                    && money.is_some_and(|money| !money.says(&[word]))
            })
        };
        columns.retain(|profile| !is_anothers(profile) && money.and_then(currency_in_header).is_none());
        if columns.iter().any(|profile| profile.says(CURRENCIES)) {
            columns.retain(|profile| profile.says(CURRENCIES));
        }
        let shares_a_word =
            |profile: &&&Profile<'_>| money.is_some_and(|money| money.words.iter().any(|word| profile.says(&[word])));
        let akin: Vec<_> = columns.iter().filter(shares_a_word).copied().collect();
        let are_alike = columns
            .windows(2)
            .all(|pair| pair[0].texts.iter().zip(&pair[1].texts).all(|(one, other)| one.eq_ignore_ascii_case(other)));
        match (&akin[..], &columns[..]) {
            _ if self.column(Use::Currency).is_some() => {}
            ([only], _) => {
                self.guess(Use::Currency, remarks, "is the amount's currency", |profile| profile.place == only.place)
            }
            (_, [first, ..]) if are_alike => {
                self.guess(Use::Currency, remarks, "is the amount's currency", |profile| profile.place == first.place)
            }
            (_, [_, ..]) => {
                // All get the role, which no feed allows: with none, currencies would be summed.
                columns.iter().for_each(|profile| self.uses[profile.place] = Use::Currency);
                remarks.questions.push(Question {
                    text: "Which column is the amount's currency?".to_owned(),
                    edit: "Take role = \"currency\" from the others.".to_owned(),
                    options: columns
                        .iter()
                        .map(|profile| (profile.named(), Answer::Uses(vec![(profile.place, Use::Currency)])))
                        .collect(),
                });
            }
            (_, []) => {
                self.constant_currency =
                    answers.currency.clone().or_else(|| currency_in_header(money?).or(currency_in_cells(money?)));
                remarks.guesses.push(match &self.constant_currency {
                    Some(code) => format!("No column gives the currency, so all amounts are taken as {code}."),
                    None => "Nothing gives the currency, so totals carry none.".to_owned(),
                });
            }
        }
    }
}

/// As in `Betrag (€)` or `Amount USD`.
fn currency_in_header(money: &Profile<'_>) -> Option<String> {
    money
        .header
        .split(['(', ')', '[', ']', ' ', '_'])
        .skip(1)
        .filter(|word| word.to_uppercase() == *word)
        .find_map(only_meaning)
}

fn currency_in_cells(money: &Profile<'_>) -> Option<String> {
    money
        .written
        .iter()
        .filter_map(|text| number::parse(text, None).ok())
        .flat_map(|number| number.marks)
        .flatten()
        .next()
        .and_then(only_meaning)
}

fn only_meaning(mark: &str) -> Option<String> {
    if let [only] = currency::meanings(mark)[..] { Some(only.to_owned()) } else { None }
}
