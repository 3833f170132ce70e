//! Within a file, the opening balance and the rows must make the closing one. Each load then gets its own two.

mod account;
pub(crate) mod running;
mod stated;
mod statements;

use std::collections::BTreeMap;

use account::{Account, Figures, give, mismatch, money};
use running::{Moved, Stop};

use super::cut::container::Parts;
use super::problem::Problem;
use super::row::Row;
use super::shape::{Ended, Shape};
use super::slot_summary::SlotSummary;
use crate::{Amount, ColumnRole, Feed, Inexact, Reason, Value, quoted, vendor_key};

pub(super) struct BalanceWatch<'a> {
    feed: &'a Feed,
    parts: &'a Parts,
    column: Option<usize>,
    /// By the vendor as written, and then the currency.
    moves: BTreeMap<String, BTreeMap<String, Vec<Moved>>>,
}

impl<'a> BalanceWatch<'a> {
    pub fn new(feed: &'a Feed, parts: &'a Parts) -> Self {
        Self { feed, parts, column: feed.position_of(ColumnRole::Balance), moves: BTreeMap::new() }
    }

    pub fn see(&mut self, row: &Row<'_>) {
        let Some(column) = self.column else { return };
        let after = if let Value::Decimal(after) = row.values[column] { Some(after) } else { None };
        let moved = Moved { part: row.part as u32, line: row.line as u32, date: row.date, amount: row.amount, after };
        match self.moves.get_mut(row.vendor).and_then(|currencies| currencies.get_mut(row.currency)) {
            Some(moves) => moves.push(moved),
            None => {
                drop(self.moves.entry(row.vendor.to_owned()).or_default().insert(row.currency.to_owned(), vec![moved]))
            }
        }
    }

    /// `ends` are the file's statements, each with its slot's place.
    pub fn settle(
        mut self,
        slots: &mut [&mut SlotSummary],
        ends: &[(Option<usize>, Ended)],
        shape: &mut Shape,
    ) -> Result<(), Problem> {
        if !self.feed.has_balances() || self.feed.file.ignores_balances {
            return Ok(());
        }
        let mut accounts: BTreeMap<Account, Vec<usize>> = BTreeMap::new();
        for (place, slot) in slots.iter().enumerate() {
            for currency in slot.tally.rows.keys() {
                accounts.entry((vendor_key(&slot.vendor), currency.clone())).or_default().push(place);
            }
        }
        let mut stated = match self.feed.file.bank_format() {
            Some(_) => statements::settle(self.parts, slots, ends, shape)?,
            None => stated::by_account(self.feed, &shape.stated_balances, &accounts.keys().collect::<Vec<_>>())?,
        };
        let mut moves = self.moves_by_account();
        let mut is_proven = !accounts.is_empty();
        for (account, mut places) in accounts {
            places.sort_by_key(|&place| (slots[place].last_row_date, &slots[place].key));
            let whose = slots[places[0]].vendor.clone();
            let currency = account.1.as_str();
            let total =
                places.iter().try_fold(Amount::ZERO, |sum, &place| sum.plus(slots[place].tally.totals.of(currency)))?;
            let figures = stated.remove(&account).unwrap_or_default();
            let moves = moves.remove(&account).unwrap_or_default();
            let given =
                figures.opening_of(total, &whose, currency).map_err(|problem| self.in_part(problem, figures.part))?;
            let running = running::opening(&moves, given).map_err(|stop| self.stopped(&stop, currency))?;
            if let Some((given, running)) = given.zip(running).filter(|(given, running)| given != running) {
                let message = format!(
                    "By its stated balances the file opens at {}, but by its running balance at {}. Rows are missing \
                     at one end: ask for the file again.",
                    money(given, currency),
                    money(running, currency)
                );
                return Err(self.in_part(mismatch(message, figures.line), figures.part));
            }
            is_proven &= figures.opening.zip(figures.closing).is_some()
                || (moves.len() > 1 && moves.iter().all(|row| row.after.is_some()));
            let Some(mut balance) = given.or(running) else { continue };
            for place in places {
                let step = (balance, balance.plus(slots[place].tally.totals.of(currency))?);
                give(slots[place], currency, step)?;
                balance = step.1;
            }
        }
        // Accounts that have balances and no rows.
        for ((vendor, currency), figures) in stated {
            let idle = figures
                .opening_of(Amount::ZERO, &vendor, &currency)
                .map_err(|problem| self.in_part(problem, figures.part))?;
            if let Some(balance) = idle.filter(|_| slots.is_empty() && !currency.is_empty()) {
                shape.idle_balances.get_or_insert_default().add(&currency, (balance, balance))?;
            }
        }
        shape.has_stated_total |= is_proven;
        Ok(())
    }

    fn moves_by_account(&mut self) -> BTreeMap<Account, Vec<Moved>> {
        let mut all: BTreeMap<Account, Vec<Moved>> = BTreeMap::new();
        for (vendor, currencies) in std::mem::take(&mut self.moves) {
            for (currency, mut moves) in currencies {
                let own = all.entry((vendor_key(&vendor), currency)).or_default();
                std::mem::swap(own, &mut moves);
                if !moves.is_empty() {
                    own.extend(moves);
                    own.sort_by_key(|row| (row.part, row.line));
                }
            }
        }
        all
    }

    fn stopped(&self, Stop { row, expected }: &Stop, currency: &str) -> Problem {
        let stated = row.after.unwrap_or_default();
        let message = format!(
            "The running balance stops following here: this row of {} should bring it to {}, but it says {}, a \
             difference of {}. A row beside it is missing, doubled or changed: ask for the file again, or check the \
             feed's `keep`, `skip` and signs.",
            money(row.amount, currency),
            money(*expected, currency),
            money(stated, currency),
            money(stated.minus(*expected).unwrap_or_default(), currency)
        );
        self.in_part(mismatch(message, Some(row.line.into())), row.part as usize)
    }

    fn in_part(&self, problem: Problem, part: usize) -> Problem {
        problem.in_part(self.parts.all[part].name.as_deref())
    }
}

impl Figures {
    /// One balance gives the other, and the next file then proves both.
    fn opening_of(&self, total: Amount, vendor: &str, currency: &str) -> Result<Option<Amount>, Problem> {
        let implied = self.closing.map(|closing| closing.minus(total)).transpose()?;
        let Some((opening, closing)) = self.opening.zip(self.closing).filter(|_| self.opening != implied) else {
            return Ok(self.opening.or(implied));
        };
        let whose = if vendor.is_empty() { String::new() } else { format!(" of {}", quoted(vendor)) };
        let message = format!(
            "The opening balance{whose} is {} and the entries come to {}, but the closing balance is {}: a difference \
             of {}. Entries are missing, doubled or changed: ask for the file again with all its details, or check \
             the feed's `keep`, `skip` and signs.",
            money(opening, currency),
            money(total, currency),
            money(closing, currency),
            money(closing.minus(opening.plus(total)?)?, currency)
        );
        Err(mismatch(message, self.line))
    }
}

impl From<Inexact> for Problem {
    fn from(_: Inexact) -> Self {
        Self::new(Reason::BadValue, "A balance would have more than 28 digits. Check the amounts and their decimals.")
    }
}
