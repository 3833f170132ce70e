//! Which figure counts, with which sign, in which currency.

use super::{BALANCES, Roles, Use};
use crate::domain::money::Amount;
use crate::domain::value::currency;
use crate::domain::value::number::{self, DecimalMark, NumberError};
use crate::domain::wording::quoted;
use crate::propose::profile::{Holds, Profile, amount, is_number};
use crate::propose::table::Table;
use crate::propose::{Answer, Answers, Question, Remarks};

const AMOUNTS: &[&str] = &["amount", "amt", "betrag", "umsatz", "montant", "importe", "importo", "bedrag", "valor"];
const RIVALS: &[&str] = &["net", "gross", "fee", "fees"];
const NOT_MONEY: &[&str] = &["rate", "quantity", "qty", "percent", "units"];
const DEBITS: &[&str] = &["debit", "debits", "débit", "withdrawal", "withdrawals", "out", "soll"];
const CREDITS: &[&str] = &["credit", "credits", "crédit", "deposit", "deposits", "in", "haben"];
const CURRENCIES: &[&str] = &["currency", "ccy", "währung", "devise", "moneda", "valuta"];
const DEBIT_MARKS: [&str; 6] = ["dr", "d", "debit", "dbit", "s", "soll"];
const CREDIT_MARKS: [&str; 6] = ["cr", "c", "credit", "crdt", "h", "haben"];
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
            if amount.amounts(self.decimal_mark).all(|amount| amount >= Amount::ZERO) {
                self.guess(Use::Sign, remarks, "says which amounts are debits, and those are negated", |profile| {
                    let is_mark = |text: &&str| {
                        DEBIT_MARKS.iter().chain(&CREDIT_MARKS).any(|mark| mark.eq_ignore_ascii_case(text))
                    };
                    profile.is_complete() && profile.texts.iter().all(is_mark)
                });
            }
            if !answers.is_in_hundredths && amount.texts.iter().all(|text| !text.contains(['.', ','])) {
                remarks.guesses.push("Every amount is a whole number, and is read as one. If they are cents, add `implied_decimals = 2`.".to_owned());
            }
        }
        self.choose_currency(money, answers, remarks);
    }

    /// The spellings that mark a debit in the column that gives the sign.
    pub fn debit_marks(sign: &Profile<'a>) -> Vec<String> {
        let is_credit = |text: &&str| CREDIT_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text));
        let seen = sign.distinct();
        let debits = seen.iter().filter(|text| DEBIT_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(text)));
        // A sample may hold only credits, whose spelling gives away that of the debits.
        let implied = seen
            .iter()
            .copied()
            .filter(is_credit)
            .filter_map(|text| CREDIT_MARKS.iter().position(|mark| mark.eq_ignore_ascii_case(text)));
        let marks =
            debits.map(|text| text.to_uppercase()).chain(implied.map(|index| DEBIT_MARKS[index].to_uppercase()));
        marks.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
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
        let (debits, credits) = (
            figures.iter().filter(|profile| profile.says(DEBITS)),
            figures.iter().filter(|profile| profile.says(CREDITS)),
        );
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
                self.constant_currency = answers.currency.clone().or_else(|| currency_beside(money?));
                remarks.guesses.push(match &self.constant_currency {
                    Some(code) => format!("No column gives the currency, so all amounts are taken as {code}."),
                    None => "Nothing gives the currency, so totals carry none.".to_owned(),
                });
            }
        }
    }
}

/// From a header such as `Betrag (€)`, or from the symbols in its cells.
fn currency_beside(money: &Profile<'_>) -> Option<String> {
    let in_header =
        money.header.split(['(', ')', '[', ']', ' ', '_']).skip(1).filter(|word| word.to_uppercase() == *word);
    let in_cells = money
        .written
        .iter()
        .filter_map(|text| number::parse(text, None).ok())
        .flat_map(|number| number.marks)
        .flatten();
    let meanings = in_header.chain(in_cells.take(1)).map(currency::meanings);
    meanings.into_iter().find_map(|codes| if let [only] = codes[..] { Some(only.to_owned()) } else { None })
}
