//! What a group (02), an account (03) and a detail (16) say.

use chrono::NaiveDate;

use super::records::Fields;
use crate::Amount;
use crate::feed::{Edition, FileSettings};
use crate::read::formats::statement::{Entry, Statement, add_words, bad_value, mismatch, refusal, short_date};
use crate::read::problem::{Halt, Problem};

pub(super) struct Group {
    date: NaiveDate,
    currency: String,
    pub is_test: bool,
    /// It tells the day so far.
    pub is_interim: bool,
}

/// An account, a currency and a day.
pub(super) type Day = (String, String, NaiveDate);

/// Of credits and of debits, in the currency's smallest unit.
pub(super) type Sides = [i128; 2];

pub(super) struct Account {
    pub day: Day,
    pub statement: Statement,
    decimals: u32,
    /// What the summaries 100 and 400 state.
    stated: [Option<i128>; 2],
    pub detailed: Sides,
}

pub(super) fn read_group(fields: &mut Fields<'_>, edition: Edition) -> Result<Group, Halt> {
    let status = fields.skip(2).next();
    let date = fields.next();
    let meaning = match status {
        "1" | "4" => "",
        "2" => "deletes an earlier report (status 2). Propose to withdraw that report's load",
        "3" => "corrects an earlier report (status 3). Ask the bank for the whole day again, with status 1",
        _ => "has no status from 1 to 4. Ask the bank for the file again",
    };
    if !meaning.is_empty() {
        return Err(refusal(fields.line, format!("This group (02) {meaning}.")));
    }
    let date = short_date(date).ok_or_else(|| bad_value(fields.line, date, "is no as-of date, such as 260530"))?;
    let currency = fields.skip(1).next().to_owned();
    let is_interim = edition >= Edition::THIRD && matches!(fields.next(), "1" | "3");
    Ok(Group { date, currency, is_test: status == "4", is_interim })
}

/// With the sum of its amounts.
pub(super) fn read_account(fields: &mut Fields<'_>, group: &Group, file_number: &str) -> Result<(Account, i128), Halt> {
    let number = fields.next();
    let named = [fields.next(), &group.currency];
    let currency = named.into_iter().find(|code| !code.is_empty()).unwrap_or("USD").to_ascii_uppercase();
    let known = iso_currency::Currency::from_code(if currency == "CNH" { "CNY" } else { &currency });
    let unknown = || bad_value(fields.line, &currency, "is no currency, so the amounts' decimals are not known");
    let decimals = known.and_then(|known| known.exponent()).ok_or_else(unknown)?.into();
    let statement = Statement::new(number, &currency, file_number, group.date);
    let mut account = Account {
        day: (number.to_owned(), currency, group.date),
        statement,
        decimals,
        stated: [None; 2],
        detailed: [0; 2],
    };
    let mut sum = 0;
    while !fields.rest.is_empty() {
        // Banks leave spare commas between summaries.
        if !fields.is_at_a_code() {
            match fields.next() {
                "" => continue,
                other => {
                    return Err(bad_value(fields.line, other, "stands where the code of a balance or summary is due"));
                }
            }
        }
        let code = fields.next();
        let units = fields.number()?;
        fields.skip((code >= "100" || !fields.is_at_a_code()).into());
        if !fields.is_at_a_code() {
            fields.funds()?;
        }
        sum += units.unwrap_or_default();
        let amount = units.and_then(|units| Amount::new(units, decimals).ok());
        match code {
            "010" => account.statement.page.opening = amount,
            "015" => account.statement.page.closing = amount,
            "100" => account.stated[0] = units,
            "400" => account.stated[1] = units,
            _ => {}
        }
    }
    Ok((account, sum))
}

/// Returns its amount as the trailer adds it, and why it is no entry, if it is none.
pub(super) fn read_detail(
    fields: &mut Fields<'_>,
    account: &mut Account,
    settings: &FileSettings,
    entry: &mut Entry,
) -> Result<(i128, Option<&'static str>), Halt> {
    let line = fields.line;
    let code = fields.next();
    let units = fields.number()?.unwrap_or_default();
    entry.start(line);
    (entry.booking_date, entry.value_date) = (Some(account.statement.date), fields.funds()?);
    entry.code.push_str(code);
    entry.bank_reference.push_str(fields.next());
    entry.customer_reference.push_str(fields.next());
    fields.rest.split('\n').for_each(|text| add_words(&mut entry.description, text.trim_ascii()));
    let is_debit = match (code.parse::<u16>(), settings.own_codes.as_ref().filter(|test| test.names(code))) {
        (Ok(100..=399), _) => false,
        (Ok(400..=699), _) => true,
        (_, Some(test)) => test.matches(code),
        (Ok(721..=728), _) => false,
        // The bank's own codes keep to these ranges only as a rule, so the balances must bear it out.
        (Ok(own @ 920..=999), _) if account.movement().is_some() => own >= 960,
        (Ok(890), _) => return Ok((units, Some("code 890 is a message, not money"))),
        _ => {
            let complaint = "is no standard code of a credit or a debit. Ask the bank which it is. Then give the \
                             amount `sign = { from = \"code\", is = [DEBIT CODES], otherwise = [CREDIT CODES] }`";
            return Err(Problem::bad_value(code, complaint).at_line(line).into());
        }
    };
    account.detailed[usize::from(is_debit)] += units;
    entry.amount = Amount::new(if is_debit { -units } else { units }, account.decimals).unwrap_or_default();
    Ok((units, None))
}

impl Account {
    /// From its opening balance to its closing one.
    fn movement(&self) -> Option<Amount> {
        self.statement.page.closing?.minus(self.statement.page.opening?).ok()
    }

    /// Whether its balances or summaries account for these details. `None` if it states neither.
    pub fn bears_out(&self, [credits, debits]: Sides) -> Option<bool> {
        let by_summaries = self
            .stated
            .iter()
            .zip([credits, debits])
            .filter_map(|(stated, found)| Some((*stated)?.abs() == found.abs()));
        let by_balances = self.movement().map(|movement| Amount::new(credits - debits, self.decimals) == Ok(movement));
        by_balances.or_else(|| by_summaries.reduce(|one, other| one && other))
    }

    /// What it says has moved, if it has no details to show for that.
    pub fn unexplained(&self) -> Option<Amount> {
        let [credits, debits] = self.stated.map(|stated| stated.unwrap_or_default().abs());
        let is_bare = self.statement.page.entries == 0 && self.bears_out([0; 2]) == Some(false);
        self.movement().or_else(|| Amount::new(credits - debits, self.decimals).ok()).filter(|_| is_bare)
    }

    /// Two balances are the better proof, and are checked for every format alike.
    pub fn check_summaries(&self, line: u64) -> Result<(), Halt> {
        let shown = |units: i128| Amount::new(units, self.decimals).unwrap_or_default();
        for (side, what) in ["credits (100)", "debits (400)"].into_iter().enumerate() {
            let stated = self.stated[side].filter(|stated| stated.abs() != self.detailed[side].abs());
            if let Some(stated) = stated.filter(|_| self.movement().is_none()) {
                let message = format!(
                    "The account's total {what} are {}, but its details (16) come to {}. Ask the bank for a report \
                     with all details.",
                    shown(stated),
                    shown(self.detailed[side])
                );
                return Err(mismatch(line, message));
            }
        }
        Ok(())
    }
}
