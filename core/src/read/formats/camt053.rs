//! ISO 20022's statement, of any version: only the few elements that all of them share are read.

use std::collections::BTreeMap;
use std::path::Path;

use chrono::NaiveDate;

use super::statement::{Entry, Rows, Statement, add_words, bad_value, day_in, figure, mismatch, refusal, two_digits};
use super::xml::{self, Element};
use crate::feed::{Edition, FileSettings};
use crate::read::cut::record::Visit;
use crate::read::problem::Halt;
use crate::{Amount, limits, quoted};

const OTHER_MESSAGES: [(&str, &str); 2] =
    [("/BkToCstmrAcctRpt", "an intraday report (CAMT.052)"), ("/BkToCstmrDbtCdtNtfctn", "a notification (CAMT.054)")];

pub(super) fn is_it(start: &str) -> bool {
    start.trim_start().starts_with('<') && start.contains("BkToCstmr")
}

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let (head, money, entry, details) = Default::default();
    let mut reader = Reader {
        rows: Rows::begin(visit)?,
        depth: None,
        is_wary: settings.edition >= Edition::THIRD,
        message_page: None,
        head,
        money,
        entry,
        details,
    };
    xml::for_each(path, settings.encoding, "Ccy", |element| reader.take(&element))?;
    reader.rows.finish("CAMT.053 statement (Stmt)")
}

/// What the `Stmt` that is being read has said so far.
#[derive(Default)]
struct Head {
    account: String,
    currency: String,
    number: String,
    /// For a statement without a closing balance.
    last_day: Option<NaiveDate>,
    /// For one without entries either.
    written_on: Option<NaiveDate>,
    page: Option<Pagination>,
    message_page: Option<Pagination>,
    balances: Vec<Money>,
    /// One for each currency, from its first entry on. Where only the entries give a day, also one for each day.
    statements: BTreeMap<(String, Option<NaiveDate>), Statement>,
}

#[derive(Clone, Copy, Default)]
struct Pagination {
    number: u32,
    has_next: bool,
}

impl Pagination {
    fn take(&mut self, name: &str, text: &str) {
        match name {
            "PgNb" => self.number = text.parse().unwrap_or_default(),
            _ => self.has_next = matches!(text, "false" | "0"),
        }
    }
}

/// What a balance and an entry both have.
#[derive(Default)]
struct Money {
    amount: Option<Amount>,
    currency: String,
    is_debit: Option<bool>,
    /// A balance's type, or an entry's status.
    kind: String,
    is_of_a_page: bool,
    date: Option<NaiveDate>,
    line: u64,
}

impl Money {
    fn signed(&self) -> Result<Amount, Halt> {
        let unclear =
            || refusal(self.line, "This entry or balance lacks its amount (Amt) or its direction (CdtDbtInd).");
        let (amount, is_debit) = self.amount.zip(self.is_debit).ok_or_else(unclear)?;
        Ok(if is_debit { amount.negated() } else { amount })
    }
}

/// What an entry's details say. Those of a batch name many parties, so only a single one's are taken for the entry's.
#[derive(Default)]
struct Details {
    count: usize,
    debtor: String,
    creditor: String,
    end_to_end: String,
    bank_reference: String,
    own_code: String,
    is_reversal: bool,
}

struct Reader<'v> {
    rows: Rows<'v>,
    /// The length of the path to the message, within whatever envelope.
    depth: Option<usize>,
    is_wary: bool,
    message_page: Option<Pagination>,
    head: Head,
    money: Money,
    entry: Entry,
    details: Details,
}

impl Reader<'_> {
    fn take(&mut self, element: &Element<'_>) -> Result<(), Halt> {
        let &Element { text, line, .. } = element;
        let Some(path) = self.within_statement(element)? else {
            if let Some((_, name)) = element.path.split_once("/MsgPgntn/").filter(|_| self.is_wary) {
                self.message_page.get_or_insert_default().take(name, text);
            }
            return Ok(());
        };
        self.head.message_page = self.message_page;
        match path.strip_prefix("/Ntry/").ok_or(path) {
            Ok(path) => self.take_of_entry(path, element)?,
            Err("/Ntry") => self.give_entry(line)?,
            Err("/Id" | "/ElctrncSeqNb") => text.clone_into(&mut self.head.number),
            Err("/Acct/Id/IBAN" | "/Acct/Id/Othr/Id" | "/Acct/Id/BBAN" | "/Acct/Id/PrtryAcct/Id") => {
                text.clone_into(&mut self.head.account)
            }
            Err("/Acct/Ccy") => text.clone_into(&mut self.head.currency),
            Err(path)
                if self.is_wary
                    && let Some(name) = path.strip_prefix("/StmtPgntn/") =>
            {
                self.head.page.get_or_insert_default().take(name, text)
            }
            Err("/CreDtTm") if self.is_wary => self.head.written_on = date(element).ok(),
            Err("/CreDtTm") if self.head.last_day.is_none() => self.head.last_day = date(element).ok(),
            Err("/FrToDt/ToDtTm") => self.head.last_day = date(element).ok(),
            Err("/Bal/Tp/CdOrPrtry/Cd" | "/Bal/Tp/CdOrPrtry/Prtry" | "/Bal/Tp/Cd") => {
                text.clone_into(&mut self.money.kind)
            }
            Err("/Bal/Tp/SubTp/Cd") => self.money.is_of_a_page = text == "INTM",
            Err("/Bal/Dt/Dt" | "/Bal/Dt/DtTm") => self.money.date = Some(date(element)?),
            Err("/Bal/Amt") => self.take_amount(element)?,
            Err("/Bal/CdtDbtInd") => self.money.is_debit = Some(is_debit(element)?),
            Err("/Bal")
                if self.head.balances.len() == limits::STATEMENT_BALANCES || !self.head.statements.is_empty() =>
            {
                return Err(refusal(line, "This balance (Bal) stands after an entry, or after too many others."));
            }
            Err("/Bal") => self.head.balances.push(Money { line, ..std::mem::take(&mut self.money) }),
            Err("") => self.end(line)?,
            Err(_) => {}
        }
        Ok(())
    }

    /// The element's path below `Stmt`.
    fn within_statement<'e>(&mut self, element: &Element<'e>) -> Result<Option<&'e str>, Halt> {
        let below = |depth: usize| element.path.get(depth..)?.strip_prefix("/Stmt");
        if let Some(path) = self.depth.and_then(below) {
            self.depth.take_if(|_| path.is_empty());
            return Ok(Some(path));
        }
        if let Some((_, what)) = OTHER_MESSAGES.iter().find(|(name, _)| element.path.contains(name)) {
            let message = format!(
                "This is {what}. Its entries come again in the day's statement, and would count twice. Send the \
                 CAMT.053."
            );
            return Err(refusal(element.line, message));
        }
        self.depth = element.path.find("/Stmt/").filter(|depth| element.path[..*depth].contains("/BkToCstmrStmt"));
        Ok(self.depth.and_then(below))
    }

    fn take_amount(&mut self, element: &Element<'_>) -> Result<(), Halt> {
        let amount =
            figure(element.text.strip_prefix('+').unwrap_or(element.text)).filter(|_| !element.text.contains(','));
        let complaint = "is no amount (Amt): that has digits and a point, and its sign stands in CdtDbtInd";
        self.money.amount = Some(amount.ok_or_else(|| bad_value(element.line, element.text, complaint))?);
        let named = Some(element.attribute).filter(|code| !code.is_empty());
        named.unwrap_or(&self.head.currency).clone_into(&mut self.money.currency);
        Ok(())
    }

    fn take_of_entry(&mut self, path: &str, element: &Element<'_>) -> Result<(), Halt> {
        let text = element.text;
        let Self { entry, details, money, is_wary, .. } = &mut *self;
        match path.strip_prefix("NtryDtls/").unwrap_or(path) {
            "Amt" => self.take_amount(element)?,
            "CdtDbtInd" => money.is_debit = Some(is_debit(element)?),
            "Sts" | "Sts/Cd" | "Sts/Prtry" => money.kind.push_str(text),
            "BookgDt/Dt" | "BookgDt/DtTm" => entry.booking_date = Some(date(element)?),
            "ValDt/Dt" | "ValDt/DtTm" => entry.value_date = Some(date(element)?),
            "AcctSvcrRef" => text.clone_into(&mut entry.bank_reference),
            "RvslInd" => details.is_reversal = *is_wary && matches!(text, "true" | "1"),
            "BkTxCd/Domn/Cd" => text.clone_into(&mut entry.code),
            "BkTxCd/Domn/Fmly/Cd" | "BkTxCd/Domn/Fmly/SubFmlyCd" => entry.code.extend(["/", text]),
            "BkTxCd/Prtry/Cd" => text.clone_into(&mut details.own_code),
            "Btch/PmtInfId" => text.clone_into(&mut entry.customer_reference),
            "TxDtls" => details.count += 1,
            "TxDtls/Refs/EndToEndId" if text != "NOTPROVIDED" => text.clone_into(&mut details.end_to_end),
            "TxDtls/Refs/AcctSvcrRef" => text.clone_into(&mut details.bank_reference),
            "TxDtls/RltdPties/Dbtr/Nm" | "TxDtls/RltdPties/Dbtr/Pty/Nm" => text.clone_into(&mut details.debtor),
            "TxDtls/RltdPties/Cdtr/Nm" | "TxDtls/RltdPties/Cdtr/Pty/Nm" => text.clone_into(&mut details.creditor),
            "TxDtls/RmtInf/Ustrd"
            | "TxDtls/RmtInf/Strd/CdtrRefInf/Ref"
            | "TxDtls/RmtInf/Strd/AddtlRmtInf"
            | "TxDtls/AddtlTxInf"
            | "AddtlNtryInf" => add_words(&mut entry.description, text),
            _ => {}
        }
        Ok(())
    }

    fn give_entry(&mut self, line: u64) -> Result<(), Halt> {
        let Self { rows, head, money, entry, details, .. } = self;
        money.line = line;
        (entry.line, entry.amount) = (line, money.signed()?);
        let Details { count, debtor, creditor, end_to_end, bank_reference, own_code, is_reversal } = details;
        // A reversal names the parties as the payment that it undoes did.
        let (party, other) = if (money.is_debit == Some(true)) != std::mem::take(is_reversal) {
            (creditor, debtor)
        } else {
            (debtor, creditor)
        };
        let blanks = [
            (&mut entry.code, own_code, true),
            (&mut entry.counterparty, party, *count == 1),
            (&mut entry.customer_reference, end_to_end, *count == 1),
            (&mut entry.bank_reference, bank_reference, *count == 1),
        ];
        for (cell, text, applies) in blanks {
            if applies && cell.is_empty() {
                std::mem::swap(cell, text);
            }
            text.clear();
        }
        other.clear();
        let booked_on = entry.booking_date.or(entry.value_date);
        if matches!(money.kind.as_str(), "BOOK" | "") {
            rows.booked(head.open(&money.currency, booked_on, line)?, entry)?;
        } else {
            let why = format!("its status is {}, not BOOK", quoted(&money.kind));
            rows.skipped(&head.statement(&money.currency, booked_on, line)?, entry, why)?;
        }
        entry.start(line);
        money.kind.clear();
        (money.amount, money.is_debit, *count) = (None, None, 0);
        Ok(())
    }

    fn end(&mut self, line: u64) -> Result<(), Halt> {
        let mut head = std::mem::take(&mut self.head);
        let mut currencies: Vec<String> = head.booked_balances().map(|balance| balance.currency.clone()).collect();
        currencies.extend((currencies.is_empty() && head.statements.is_empty()).then(|| head.currency.clone()));
        if let Some((opens, closes)) = head.stray_currencies().filter(|_| self.is_wary) {
            let message = format!(
                "The statement opens in {} and closes in {}, so its balances prove nothing. Ask the bank for it again.",
                quoted(opens),
                quoted(closes)
            );
            return Err(mismatch(line, message));
        }
        for currency in &currencies {
            head.open(currency, None, line)?;
        }
        head.statements.into_values().try_for_each(|statement| self.rows.end(statement, line))
    }
}

impl Head {
    fn booked_balances(&self) -> impl DoubleEndedIterator<Item = &Money> {
        self.balances.iter().filter(|balance| matches!(balance.kind.as_str(), "OPBD" | "PRCD" | "CLBD" | "ITBD"))
    }

    /// One with an opening balance only, and another with a closing one only.
    fn stray_currencies(&self) -> Option<(&str, &str)> {
        let alone = |kinds: &[&str]| {
            let is_alone = |balance: &&Money| {
                self.booked_balances().all(|other| other.currency != balance.currency || kinds.contains(&&*other.kind))
            };
            self.booked_balances().find(is_alone).map(|balance| balance.currency.as_str())
        };
        alone(&["OPBD", "PRCD"]).zip(alone(&["CLBD"]))
    }

    fn open(&mut self, currency: &str, booked_on: Option<NaiveDate>, line: u64) -> Result<&mut Statement, Halt> {
        let has_own_day = self.last_day.is_some() || self.booked_balances().next().is_some();
        let key = (currency.to_owned(), booked_on.filter(|_| !has_own_day));
        let statement = match self.statements.remove(&key) {
            Some(known) => known,
            None => self.new_statement(currency, booked_on, line)?,
        };
        Ok(self.statements.entry(key).or_insert(statement))
    }

    fn new_statement(&self, currency: &str, booked_on: Option<NaiveDate>, line: u64) -> Result<Statement, Halt> {
        let others = || self.booked_balances().map(|balance| &balance.currency);
        if let Some(other) = others().next().filter(|_| others().all(|other| other != currency)) {
            let message = format!(
                "This entry is in {}, but the statement's balances are in {}, so they cannot account for it.",
                quoted(currency),
                quoted(other)
            );
            return Err(mismatch(line, message));
        }
        self.statement(currency, booked_on, line)
    }

    /// A page has an interim balance in the place of either end.
    fn statement(&self, currency: &str, booked_on: Option<NaiveDate>, line: u64) -> Result<Statement, Halt> {
        let of = |kind: &'static str| {
            self.booked_balances().filter(move |balance| balance.kind == kind && balance.currency == currency)
        };
        let first = |kind: &'static str| of(kind).min_by_key(|balance| balance.date);
        let mut interim = of("ITBD");
        let closing = of("CLBD").max_by_key(|balance| balance.date);
        let closing = closing.or_else(|| interim.next_back());
        let opening = first("OPBD").or_else(|| first("PRCD")).or_else(|| interim.next());
        let date = closing.and_then(|balance| balance.date).or(self.last_day).or(booked_on);
        let date = date.or_else(|| self.balances.iter().filter_map(|balance| balance.date).max()).or(self.written_on);
        let Some(date) = date.filter(|_| !self.account.is_empty() && !currency.is_empty()) else {
            let message =
                "The statement lacks its account (Acct/Id), its currency, or a closing balance (CLBD) with a date.";
            return Err(refusal(line, message));
        };
        let mut statement = Statement::new(&self.account, currency, &self.number, date);
        let page = &mut statement.page;
        let is_of_a_page = |balance: &Money| balance.is_of_a_page || balance.kind == "ITBD";
        (page.opening, page.closing) =
            (opening.map(Money::signed).transpose()?, closing.map(Money::signed).transpose()?);
        (page.has_page_before, page.has_page_after) =
            (opening.is_some_and(is_of_a_page), closing.is_some_and(is_of_a_page));
        // A message's pages may hold many statements, and one with both balances stands on one of them.
        let is_open_ended = opening.is_none() || closing.is_none();
        if let Some(Pagination { number, has_next }) = self.page.or(self.message_page.filter(|_| is_open_ended)) {
            page.number = number;
            page.has_page_before |= number > 1 && (self.page.is_some() || opening.is_none());
            page.has_page_after |= has_next && (self.page.is_some() || closing.is_none());
        } else {
            page.number = self.message_page.map_or(0, |page| page.number);
        }
        Ok(statement)
    }
}

fn is_debit(element: &Element<'_>) -> Result<bool, Halt> {
    match element.text {
        "DBIT" | "CRDT" => Ok(element.text == "DBIT"),
        other => Err(bad_value(element.line, other, "is no direction (CdtDbtInd): that is CRDT or DBIT")),
    }
}

/// As written, whatever time and zone follow.
fn date(&Element { text, line, .. }: &Element<'_>) -> Result<NaiveDate, Halt> {
    let read = || {
        day_in((two_digits(text, 0)? * 100 + two_digits(text, 2)?) as i32, two_digits(text, 5)?, two_digits(text, 8)?)
    };
    read().ok_or_else(|| bad_value(line, text, "is no date, such as 2026-05-30"))
}
