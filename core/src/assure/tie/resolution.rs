//! A reviewer's match or explanation. It names money and not loads, so it outlives a correction that leaves its
//! amounts alone.

use std::collections::HashMap;
use std::ops::Range;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Book, Pair, Payout, Place, TieState};
use crate::feed::tie::PayoutUnit;
use crate::value::money::in_words;
use crate::{Amount, Digest, Inexact, LoadId, SlotId, grouped};

#[derive(Clone, Debug)]
pub struct Resolution {
    pub id: i64,
    pub members: Members,
}

/// Stored, and told in the trail.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Members {
    pub to: String,
    pub currency: String,
    pub payouts: Vec<PayoutMark>,
    pub rows: Vec<RowMark>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PayoutMark {
    tie: String,
    slot_id: SlotId,
    amount: Amount,
    /// Where a slot has several payouts: its date, and its place among the equal ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    among: Option<(NaiveDate, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowMark {
    account: String,
    date: NaiveDate,
    amount: Amount,
    text_sha256: Digest,
    /// Its place, from 0, among the rows of that account, date and amount, and their number.
    among: (usize, usize),
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("An item has changed since you looked, or is unknown. Look at the ties again.")]
    Stale,
    #[error("An item is explained already. Take that explanation back first.")]
    Explained,
    #[error("These items are matched already, and need no explanation.")]
    Matched,
    #[error("These items are in different currencies. Take each currency by itself.")]
    Currencies,
    #[error("A match needs at least one payout and one row. For one side alone, explain it instead.")]
    OneSided,
    #[error(
        "The payouts come to {0} and the rows to {1}, so they do not match. If a fee is the cause, explain them \
         instead."
    )]
    Unequal(String, String),
    #[error("Their sum {0}.")]
    Inexact(#[from] Inexact),
}

impl Book {
    /// What these items consist of. `pairs` are the book's as they stand.
    pub fn members(&self, pairs: &[Pair], ids: &[String], is_match: bool) -> Result<Members, Refusal> {
        let chosen = pairs.iter().map(|pair| (pair, self.item(pair))).filter(|(_, item)| ids.contains(&item.id));
        let (pairs, items): (Vec<&Pair>, Vec<_>) = chosen.unzip();
        if items.len() < ids.iter().unique().count() {
            return Err(Refusal::Stale);
        }
        let currency =
            items.iter().map(|item| &item.currency).all_equal_value().map_err(|_| Refusal::Currencies)?.clone();
        let payouts = pairs.iter().filter_map(|pair| pair.payout).sorted().map(|index| {
            let (tie, payout) = &self.payouts[index];
            let tie = &self.ties[*tie].tie;
            let among = (tie.each != PayoutUnit::Slot).then(|| (payout.date, self.place_in_slot(index)));
            PayoutMark { tie: tie.name.clone(), slot_id: payout.slot_id, amount: payout.amount, among }
        });
        let rows =
            pairs.iter().filter_map(|pair| pair.row).sorted_by_key(|index| (self.rows[*index].place.date, *index)).map(
                |index| {
                    let row = &self.rows[index];
                    let alike = self.alike(&self.rows[index].place);
                    let Place { amount, date, .. } = row.place;
                    RowMark {
                        account: row.place.account.to_string(),
                        date,
                        amount,
                        text_sha256: Digest::of(&*row.text),
                        among: (index - alike.start, alike.len()),
                    }
                },
            );
        let members = Members { to: self.to.clone(), currency, payouts: payouts.collect(), rows: rows.collect() };
        let [expected, found] = members.sums()?;
        let money = |amount: Amount| in_words(grouped(amount), &members.currency);
        match () {
            () if pairs.iter().any(|pair| pair.state == TieState::Explained) => Err(Refusal::Explained),
            () if pairs.iter().all(|pair| pair.state == TieState::Matched) => Err(Refusal::Matched),
            () if is_match && (members.payouts.is_empty() || members.rows.is_empty()) => Err(Refusal::OneSided),
            () if is_match && expected != found => Err(Refusal::Unequal(money(expected), money(found))),
            () => Ok(members),
        }
    }

    fn alike(&self, place: &Place) -> Range<usize> {
        self.rows.partition_point(|row| row.place < *place)..self.rows.partition_point(|row| row.place <= *place)
    }

    /// Among its slot's payouts of that date and amount.
    pub(super) fn place_in_slot(&self, index: usize) -> usize {
        let what = |(tie, payout): &(usize, Payout)| (*tie, payout.slot_id, payout.amount, payout.currency.clone());
        let own = &self.payouts[index];
        let may_have_several = self.ties[own.0].tie.each == PayoutUnit::Row;
        let of_that_day = self.payouts[..index]
            .iter()
            .rev()
            .take_while(|(_, earlier)| may_have_several && earlier.date == own.1.date);
        of_that_day.filter(|earlier| what(earlier) == what(own)).count()
    }

    pub(super) fn marked_payouts(&self) -> impl Fn(&str, &PayoutMark) -> Option<usize> {
        let by_slot: HashMap<SlotId, Vec<usize>> =
            self.payouts.iter().enumerate().map(|(index, (_, payout))| (payout.slot_id, index)).into_group_map();
        move |currency, mark| {
            by_slot.get(&mark.slot_id)?.iter().copied().find(|index| {
                let (tie, payout) = &self.payouts[*index];
                self.ties[*tie].tie.name == mark.tie
                    && payout.currency == currency
                    && payout.amount == mark.amount
                    && mark.among.is_none_or(|among| among == (payout.date, self.place_in_slot(*index)))
            })
        }
    }

    /// By its text. A payout's row may also have been reworded by a correction that neither added nor dropped one like
    /// it. A row that stands alone has only its text to tell it from another of that amount.
    pub(super) fn marked_row(&self, members: &Members, mark: &RowMark) -> Option<usize> {
        let alike = self.alike(&Place {
            currency: members.currency.as_str().into(),
            amount: mark.amount,
            date: mark.date,
            account: mark.account.as_str().into(),
        });
        let has_text = |index: &usize| Digest::of(&*self.rows[*index].text) == mark.text_sha256;
        let in_place = alike.clone().nth(mark.among.0);
        in_place
            .filter(has_text)
            .or_else(|| alike.clone().find(has_text))
            .or(in_place.filter(|_| alike.len() == mark.among.1 && !members.payouts.is_empty()))
    }
}

impl Book {
    /// The hash of each row's text, by its load and line.
    pub fn text_hashes(&self) -> HashMap<(LoadId, i32), Digest> {
        self.rows.iter().map(|row| ((row.load_id, row.line), Digest::of(&*row.text))).collect()
    }
}

impl Members {
    /// `erased` has the hash of each text that an erasure has changed, with its new one.
    pub fn follow_erasures(&mut self, erased: &HashMap<Digest, Digest>) {
        for mark in &mut self.rows {
            mark.text_sha256 = erased.get(&mark.text_sha256).unwrap_or(&mark.text_sha256).clone();
        }
    }

    pub(super) fn amounts(&self) -> impl Iterator<Item = Amount> {
        self.payouts.iter().map(|mark| mark.amount).chain(self.rows.iter().map(|mark| mark.amount))
    }

    /// Of the payouts, and of the rows.
    pub fn sums(&self) -> Result<[Amount; 2], Inexact> {
        let expected = self.payouts.iter().map(|mark| mark.amount).try_fold(Amount::ZERO, Amount::plus)?;
        Ok([expected, self.rows.iter().map(|mark| mark.amount).try_fold(Amount::ZERO, Amount::plus)?])
    }
}
