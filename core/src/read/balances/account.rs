//! One account's two balances, and the words for those that do not add up.

use crate::assure::balance::Step;
use crate::read::problem::Problem;
use crate::read::slot_summary::SlotSummary;
use crate::value::money::in_words;
use crate::{Amount, Balances, Inexact, Reason, grouped};

/// A vendor's key, and a currency.
pub(super) type Account = (String, String);

/// What a file states for one account, and where it last does.
#[derive(Clone, Copy, Default)]
pub(super) struct Figures {
    pub opening: Option<Amount>,
    pub closing: Option<Amount>,
    pub part: usize,
    pub line: Option<u64>,
}

pub(super) fn give(slot: &mut SlotSummary, currency: &str, step: Step) -> Result<(), Inexact> {
    slot.balances.get_or_insert_with(Balances::default).add(currency, step)
}

pub(super) fn mismatch(message: String, line: Option<u64>) -> Problem {
    Problem { line, ..Problem::new(Reason::ControlMismatch, message) }
}

pub(super) fn money(amount: Amount, currency: &str) -> String {
    in_words(grouped(amount), currency).trim_end().to_owned()
}
