//! SWIFT's MT940: fields that start with a tag, such as `:61:`, amid whatever a bank puts around them.

use std::path::Path;

use chrono::{Datelike, NaiveDate};

use super::lines;
use super::statement::{Entry, Rows, Statement, add_words, bad_value, day_in, figure, refusal, short_date, two_digits};
use crate::feed::{Edition, FileSettings};
use crate::read::cut::record::Visit;
use crate::read::problem::Halt;
use crate::value::currency;
use crate::{Amount, limits};

/// A line or a subfield that is this long was cut there, perhaps within a word.
const FULL_LINE: usize = 65;
const FULL_SUBFIELD: usize = 27;

pub(super) fn is_it(start: &str) -> bool {
    start.contains(":25:") && [":60F:", ":60M:", ":60:", ":34F:"].iter().any(|tag| start.contains(tag))
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let rows = Rows::begin(visit)?;
    let (account, number, entry, details) = Default::default();
    let dates = closing_dates(path, settings)?.into_iter();
    let mut reader = Reader { rows, dates, account, number, open: None, entry, details, within: Within::Nothing };
    each_line(path, settings, |line, text| reader.take(line, text))?;
    reader.open.map_or(Ok(()), |(_, _, line)| Err(unclosed(line)))?;
    reader.rows.finish("MT940 statement")
}

/// German banks may end each line with `@@`.
fn each_line(
    path: &Path,
    settings: &FileSettings,
    mut visit: impl FnMut(u64, &str) -> Result<(), Halt>,
) -> Result<(), Halt> {
    lines::for_each(path, settings.encoding, |line, text| {
        if settings.edition >= Edition::THIRD && memchr::memchr(b'@', text.as_bytes()).is_some() && text.contains("@@:")
        {
            text.split("@@").try_for_each(|piece| visit(line, piece))
        } else {
            visit(line, text)
        }
    })
}

enum Field<'a> {
    Reference,
    Account(&'a str),
    Number(&'a str),
    /// Each with whether it is that of a page.
    Opening(&'a str, bool),
    Closing(&'a str, bool),
    Entry(&'a str),
    Details(&'a str),
    Interim,
    /// Such as the available balance, or a bank's own.
    Other,
    Text(&'a str),
}

/// Within a statement, a line of text may well start like a tag, as the rest of a time of day does.
fn field(line: &str, is_open: bool) -> Field<'_> {
    let line = line.trim_matches(|character: char| character < ' ');
    let blocks = line.starts_with(['{', '-']).then(|| line.split_once("{4:")).flatten().filter(|_| !is_open);
    let tagged = blocks.map_or(line, |(_, rest)| rest).trim_ascii_start().strip_prefix(':');
    let Some((tag, text)) = tagged.and_then(|rest| rest.split_once(':')).filter(|(tag, _)| tag.len() <= 3) else {
        return Field::Text(line);
    };
    let is_balance = || tag.len() == 3 || text.starts_with(['C', 'D']);
    match tag {
        "61" if !is_open || short_date(text.trim_ascii_start()).is_some() => Field::Entry(text.trim_ascii_start()),
        "86" => Field::Details(text),
        "60F" | "60M" | "60" if is_balance() => Field::Opening(text, tag == "60M"),
        "62F" | "62M" | "62" if is_balance() => Field::Closing(text, tag == "62M"),
        "NS" => Field::Other,
        _ if is_open => Field::Text(line),
        "20" => Field::Reference,
        "25" | "25P" => Field::Account(text.trim()),
        "28" | "28C" => Field::Number(text.trim()),
        "34F" => Field::Interim,
        _ => Field::Other,
    }
}

/// For each page, the date on which its statement closes. That stands last, and every row needs it.
fn closing_dates(path: &Path, settings: &FileSettings) -> Result<Vec<NaiveDate>, Halt> {
    let mut dates = Vec::new();
    let mut account = String::new();
    let mut unfinished = 0;
    let mut is_open = false;
    each_line(path, settings, |line, text| {
        match field(text, is_open) {
            Field::Account(named) if named != account => (account, unfinished) = (named.to_owned(), dates.len()),
            Field::Opening(_, is_page) => {
                (is_open, unfinished) = (true, if is_page { unfinished } else { dates.len() })
            }
            Field::Closing(text, is_page) if dates.len() <= limits::STATEMENTS => {
                let date = text.trim_start().get(1..).and_then(short_date);
                let date = date.ok_or_else(|| bad_value(line, text, "is no closing balance: it lacks its date"))?;
                dates.push(date);
                if !is_page {
                    dates[unfinished..].fill(date);
                    unfinished = dates.len();
                }
                is_open = false;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(dates)
}

/// What a line without a tag continues.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Nothing,
    Entry,
    /// With whether its last line was full.
    Details(bool),
    BanksOwn,
}

struct Reader<'v> {
    rows: Rows<'v>,
    dates: std::vec::IntoIter<NaiveDate>,
    account: String,
    number: String,
    /// With its currency, and the line of its opening balance.
    open: Option<(Statement, String, u64)>,
    entry: Entry,
    details: String,
    within: Within,
}

impl Reader<'_> {
    fn take(&mut self, line: u64, text: &str) -> Result<(), Halt> {
        match (field(text, self.open.is_some()), self.within) {
            (Field::Reference, _) => self.number.clear(),
            (Field::Account(account), _) => account.clone_into(&mut self.account),
            (Field::Number(number), _) => number.clone_into(&mut self.number),
            (Field::Opening(text, is_page), _) => self.begin(line, text, is_page)?,
            (Field::Closing(text, is_page), _) => self.close(line, text, is_page)?,
            (Field::Entry(_), _) if self.open.is_none() => {
                let message = "This entry (:61:) has no opening balance (:60F:) before it. Send the whole statement.";
                return Err(refusal(line, message));
            }
            (Field::Entry(text), _) => {
                self.give_entry()?;
                self.entry.start(line);
                read_entry(text, &mut self.entry).ok_or_else(|| {
                    bad_value(line, text, "is no entry (:61:): that has a value date, C or D, an amount and a type")
                })?;
                self.within = Within::Entry;
            }
            (Field::Interim, _) => {
                let message = "This is an interim report (MT942). Its entries come again in the day's statement, and \
                               would count twice. Send the MT940.";
                return Err(refusal(line, message));
            }
            (_, Within::Nothing) => {}
            (Field::Details(text), _) => self.add_details(text, false),
            (Field::Other, _) => self.within = Within::BanksOwn,
            (Field::Text(text), Within::Details(is_cut)) => {
                self.add_details(text, is_cut || is_structured(&self.details))
            }
            (Field::Text(text), Within::Entry) => add_words(&mut self.entry.description, text),
            (Field::Text(_), Within::BanksOwn) => {}
        }
        Ok(())
    }

    fn add_details(&mut self, text: &str, runs_on: bool) {
        if self.details.len() < limits::ENTRY_TEXT_BYTES {
            self.details.push_str(if runs_on || self.details.is_empty() { "" } else { " " });
            self.details.push_str(text);
        }
        self.within = Within::Details(text.len() >= FULL_LINE && text.chars().count() == FULL_LINE);
    }

    fn begin(&mut self, line: u64, text: &str, is_page: bool) -> Result<(), Halt> {
        if let Some((_, _, earlier)) = self.open {
            return Err(unclosed(earlier));
        }
        let opening = balance(text).filter(|(currency, _)| !currency.is_empty());
        let (currency, amount) = opening.ok_or_else(|| bad_value(line, text, NO_BALANCE))?;
        if self.account.is_empty() {
            return Err(refusal(line, "The statement does not name its account (:25:). Send the whole statement."));
        }
        let date = self.dates.next().ok_or_else(|| unclosed(line))?;
        let mut statement = Statement::new(&self.account, &currency, &self.number, date);
        (statement.page.opening, statement.page.has_page_before) = (Some(amount), is_page);
        self.open = Some((statement, currency, line));
        Ok(())
    }

    fn close(&mut self, line: u64, text: &str, is_page: bool) -> Result<(), Halt> {
        self.give_entry()?;
        let unopened =
            || refusal(line, "This closing balance has no opening balance (:60F:). Send the whole statement.");
        let (mut statement, opened_in, _) = self.open.take().ok_or_else(unopened)?;
        let (currency, amount) = balance(text).ok_or_else(|| bad_value(line, text, NO_BALANCE))?;
        if !currency.is_empty() && currency != opened_in {
            return Err(bad_value(line, text, &format!("closes a statement that opened in {opened_in}")));
        }
        (statement.page.closing, statement.page.has_page_after) = (Some(amount), is_page);
        self.rows.end(statement, line)
    }

    fn give_entry(&mut self) -> Result<(), Halt> {
        let (Some((statement, ..)), false) = (&mut self.open, self.within == Within::Nothing) else { return Ok(()) };
        describe(&self.details, &mut self.entry);
        self.details.clear();
        self.within = Within::Nothing;
        self.rows.booked(statement, &self.entry)
    }
}

const NO_BALANCE: &str = "is no balance: that has C or D, a date, a currency and an amount";

fn unclosed(line: u64) -> Halt {
    refusal(line, "The statement that opens here has no closing balance (:62F:). It is cut short: send it again whole.")
}

/// Its currency, if it names one, and its amount. Some banks give zeros for an opening date, so that is passed over.
fn balance(text: &str) -> Option<(String, Amount)> {
    let text: String = text.trim_end().trim_end_matches(['-', '}']).split_whitespace().collect();
    let mark = text.get(..1)?;
    let rest = text.get(7..)?;
    let currency = rest.get(..3).filter(|code| currency::is_code(code)).unwrap_or_default();
    let amount = figure(&rest[currency.len()..])?;
    matches!(mark, "C" | "D").then(|| (currency.to_owned(), if mark == "D" { amount.negated() } else { amount }))
}

fn read_entry(text: &str, entry: &mut Entry) -> Option<()> {
    let value_date = short_date(text)?;
    let mut rest = &text[6..];
    if let Some((month, day)) = two_digits(rest, 0).zip(two_digits(rest, 2)) {
        // It has no year, and may lie across New Year from the value date.
        let year = value_date.year() + (value_date.month() as i32 - month as i32) / 7;
        entry.booking_date = if (month, day) == (0, 0) { None } else { Some(day_in(year, month, day)?) };
        rest = &rest[4..];
    }
    rest = rest.trim_ascii_start();
    let (is_debit, mark_length) = match rest.as_bytes() {
        [b'R', b'C', ..] => (true, 2),
        [b'R', b'D', ..] => (false, 2),
        [mark @ (b'C' | b'D'), ..] => (*mark == b'D', 1),
        _ => return None,
    };
    rest = &rest[mark_length..];
    let is_funds_letter = rest.as_bytes().first().is_some_and(u8::is_ascii_uppercase);
    rest = rest[usize::from(is_funds_letter)..].trim_ascii_start();
    let length = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b',' | b'.')).count();
    let amount = figure(&rest[..length])?;
    let rest = rest[length..].trim_ascii_start();
    let (code, references) = rest.split_at_checked(rest.len().min(4))?;
    let (customer, bank) = references.split_once("//").unwrap_or((references, ""));
    (entry.value_date, entry.amount) = (Some(value_date), if is_debit { amount.negated() } else { amount });
    entry.code.push_str(code);
    entry.bank_reference.push_str(bank);
    entry.customer_reference.push_str(if customer.trim_ascii() == "NONREF" { "" } else { customer });
    Some(())
}

/// German banks write `166?00…?20…`, and Dutch ones `/NAME/…/REMI/…`. Both break lines anywhere.
fn is_structured(details: &str) -> bool {
    matches!(details.as_bytes(), [b'/', ..] | [_, _, _, b'?', ..])
}

fn describe(details: &str, entry: &mut Entry) {
    if details.as_bytes().get(3) != Some(&b'?') {
        let after = |label: &str, place: usize| details.split_once(label)?.1.split('/').nth(place);
        let name = is_structured(details).then(|| after("/NAME/", 0).or_else(|| after("/CNTP/", 2)));
        entry.counterparty.push_str(name.flatten().unwrap_or_default());
        return add_words(&mut entry.description, details);
    }
    let mut full_before = None;
    for subfield in details[4..].split('?') {
        let number = two_digits(subfield, 0);
        let text = if number.is_some() { &subfield[2..] } else { subfield };
        if let Some(32 | 33) = number {
            entry.counterparty.push_str(text);
        }
        match number.filter(|number| full_before == Some(number.wrapping_sub(1)) && *number != 30) {
            Some(_) => entry.description.push_str(text),
            None => add_words(&mut entry.description, text),
        }
        full_before = number.filter(|_| text.chars().count() == FULL_SUBFIELD);
    }
}
