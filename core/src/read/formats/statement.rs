//! What the formats of bank statements share: each becomes a table with the same headers.
//!
//! Entries are fingerprinted, so how a format words its cells is stored data.

use std::hash::{BuildHasher, Hasher};

use chrono::NaiveDate;
use foldhash::fast::FixedState;

use crate::read::cut::record::{Aside, CellKind, Page, Record, Visit};
use crate::read::problem::{Halt, Problem};
use crate::value::write_date;
use crate::{Amount, Reason, limits};

const HEADERS: [&str; 13] = [
    "account",
    "currency",
    "account_and_currency",
    "statement",
    "statement_date",
    "booking_date",
    "value_date",
    "amount",
    "code",
    "bank_reference",
    "customer_reference",
    "counterparty",
    "description",
];

/// One account's statement in one currency, or a page of it.
pub(super) struct Statement {
    /// The cells that all of its rows start with.
    head: Record,
    pub date: NaiveDate,
    pub page: Page,
}

impl Statement {
    pub fn new(account: &str, currency: &str, number: &str, date: NaiveDate) -> Self {
        let account: String = account.split_whitespace().collect();
        let account = account.strip_suffix(currency).filter(|rest| !rest.is_empty()).unwrap_or(&account);
        let mut head = Record::default();
        for text in [account, currency, &format!("{account} {currency}"), number] {
            head.push(text, CellKind::Text);
        }
        head.push(&date.to_string(), CellKind::Date);
        Self { head, date, page: Page::default() }
    }
}

#[derive(Default)]
pub(super) struct Entry {
    pub line: u64,
    pub booking_date: Option<NaiveDate>,
    pub value_date: Option<NaiveDate>,
    /// Credits are positive.
    pub amount: Amount,
    pub code: String,
    pub bank_reference: String,
    pub customer_reference: String,
    pub counterparty: String,
    pub description: String,
}

impl Entry {
    /// Keeps the texts' memory.
    pub fn start(&mut self, line: u64) {
        (self.line, self.booking_date, self.value_date, self.amount) = (line, None, None, Amount::ZERO);
        let Self { code, bank_reference, customer_reference, counterparty, description, .. } = self;
        [code, bank_reference, customer_reference, counterparty, description].into_iter().for_each(String::clear);
    }
}

pub(super) struct Rows<'v> {
    visit: Visit<'v>,
    record: Record,
    cell: String,
    /// Dates repeat from row to row: the last booking date and value date, as written.
    dates: [(Option<NaiveDate>, String); 2],
    last_line: u64,
    statements: usize,
}

impl<'v> Rows<'v> {
    /// Gives the header at once, so that a look for it reads nothing.
    pub fn begin(visit: Visit<'v>) -> Result<Self, Halt> {
        let mut record = Record::default();
        record.start(1);
        HEADERS.iter().for_each(|header| record.push(header, CellKind::Text));
        visit(&record)?;
        Ok(Self { visit, record, cell: String::new(), dates: Default::default(), last_line: 1, statements: 0 })
    }

    pub fn booked(&mut self, statement: &mut Statement, entry: &Entry) -> Result<(), Halt> {
        self.fill(statement, entry);
        let too_much = |_| refusal(entry.line, "The entries add up to more than 28 digits. Check their amounts.");
        let mut hasher = FixedState::default().build_hasher();
        hasher.write(self.record.bytes().get(statement.head.bytes().len()..).unwrap_or_default());
        let page = &mut statement.page;
        page.movement = page.movement.plus(entry.amount).map_err(too_much)?;
        (page.entries, page.digest) = (page.entries + 1, page.digest.wrapping_add(hasher.finish()));
        self.give()
    }

    pub fn skipped(&mut self, statement: &Statement, entry: &Entry, why: String) -> Result<(), Halt> {
        self.fill(statement, entry);
        self.record.aside = Some(Aside::NotBooked(why));
        self.give()
    }

    /// `line` is that of its closing balance.
    pub fn end(&mut self, statement: Statement, line: u64) -> Result<(), Halt> {
        self.statements += 1;
        if self.statements > limits::STATEMENTS {
            let most = limits::STATEMENTS;
            return Err(refusal(line, format!("It has more than {most} statements. Send a shorter period.")));
        }
        self.fill(&statement, &Entry { value_date: Some(statement.date), ..Entry::default() });
        self.record.aside = Some(Aside::End(Page { line, ..statement.page }));
        self.record.line = self.last_line;
        (self.visit)(&self.record)
    }

    pub fn is_empty(&self) -> bool {
        self.statements == 0
    }

    pub fn finish(self, what: &str) -> Result<(), Halt> {
        let message = format!("It holds no {what}. Check that this is the right feed, and `format` under [file].");
        if self.statements == 0 { Err(Problem::unreadable(message).into()) } else { Ok(()) }
    }

    fn give(&mut self) -> Result<(), Halt> {
        self.last_line = self.record.line;
        (self.visit)(&self.record)
    }

    fn fill(&mut self, statement: &Statement, entry: &Entry) {
        // A row is known by its line, so entries that share one are numbered on from it.
        self.record.start_like(entry.line.max(self.last_line + 1), &statement.head);
        let booked = entry.booking_date.or(entry.value_date.map(|date| date.min(statement.date)));
        let dates = [booked.or(Some(statement.date)), entry.value_date];
        for (date, (last, text)) in dates.into_iter().zip(&mut self.dates) {
            if date != *last {
                (*last, ()) = (date, text.clear());
                date.into_iter().for_each(|date| write_date(date, text));
            }
            self.record.push(text, CellKind::Date);
        }
        self.cell.clear();
        entry.amount.write_canonical(&mut self.cell);
        self.record.push(&self.cell, CellKind::Number);
        let Entry { code, bank_reference, customer_reference, counterparty, description, .. } = entry;
        for text in [code, bank_reference, customer_reference, counterparty, description] {
            self.record.push(tidied(text, &mut self.cell), CellKind::Escaped);
        }
    }
}

/// Without padding and control bytes, which differ with the way that a statement was fetched.
fn tidied<'a>(text: &'a str, spare: &'a mut String) -> &'a str {
    let bytes = text.as_bytes();
    let is_untidy = |(byte, next): (&u8, &u8)| (*byte < b' ') | ((*byte == b' ') & (*next <= b' '));
    let has_untidy = bytes.iter().zip(bytes.iter().skip(1)).fold(false, |found, pair| found | is_untidy(pair));
    if !has_untidy && bytes.last().is_none_or(|last| *last >= b' ') {
        return text;
    }
    spare.clear();
    text.split(|character: char| character <= ' ')
        .filter(|word| !word.is_empty())
        .for_each(|word| add_words(spare, word));
    spare
}

/// A batch may describe thousands of payments, so a text ends at a limit.
pub(super) fn add_words(text: &mut String, words: &str) {
    if !words.is_empty() && text.len() < limits::ENTRY_TEXT_BYTES {
        text.push_str(if text.is_empty() { "" } else { " " });
        text.push_str(words);
    }
}

/// Digits, with at most one point or comma.
pub(super) fn figure(text: &str) -> Option<Amount> {
    let (whole, fraction) = text.split_once([',', '.']).unwrap_or((text, ""));
    let digits = whole.bytes().chain(fraction.bytes()).try_fold(0_i128, |digits, byte| {
        digits.checked_mul(10)?.checked_add(byte.is_ascii_digit().then(|| i128::from(byte - b'0'))?)
    });
    Amount::new(digits.filter(|_| whole.len() + fraction.len() > 0)?, u32::try_from(fraction.len()).ok()?).ok()
}

pub(super) fn two_digits(text: &str, at: usize) -> Option<u32> {
    match text.as_bytes().get(at..at + 2)? {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => Some(u32::from((tens - b'0') * 10 + ones - b'0')),
        _ => None,
    }
}

/// YYMMDD.
pub(super) fn short_date(text: &str) -> Option<NaiveDate> {
    let year = two_digits(text, 0)? as i32;
    day_in(year + if year < 80 { 2000 } else { 1900 }, two_digits(text, 2)?, two_digits(text, 4)?)
}

/// Banks that count 30 days to each month date interest on 30 February or 31 November, and mean the month's last day.
pub(super) fn day_in(year: i32, month: u32, day: u32) -> Option<NaiveDate> {
    let earliest = match (month, day) {
        (2, 29 | 30) => 28,
        (_, 31) => 30,
        _ => day,
    };
    (earliest..=day).rev().find_map(|day| NaiveDate::from_ymd_opt(year, month, day))
}

pub(super) fn refusal(line: u64, message: impl Into<String>) -> Halt {
    Problem::unreadable(message).at_line(line).into()
}

pub(super) fn bad_value(line: u64, text: &str, complaint: &str) -> Halt {
    Problem::bad_value(text, format!("{complaint}. Ask the bank for the file again")).at_line(line).into()
}

pub(super) fn mismatch(line: u64, message: String) -> Halt {
    Problem::new(Reason::ControlMismatch, message).at_line(line).into()
}
