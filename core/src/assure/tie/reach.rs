//! How far a change reaches. A payout and a row can meet only by an equal amount, a fee, a batch or a reviewer's word.
//! So a set of amounts that none of these leads out of can be paired by itself, with the same result as the whole.

use std::collections::HashSet;

use chrono::NaiveDate;
use itertools::Itertools;

use super::{Book, Pair, Resolution};
use crate::{Amount, LoadId};

pub type Amounts = HashSet<Amount>;

impl Book {
    /// Of the payouts from `since` on, of the rows that name one of those, and of the rows of these loads.
    pub fn changed_amounts(&self, since: Option<NaiveDate>, loads: &HashSet<LoadId>) -> Amounts {
        let is_recent = |payout: usize| since.is_some_and(|since| self.payouts[payout].1.date >= since);
        let payouts = (0..self.payouts.len()).filter(|payout| is_recent(*payout));
        let rows = (0..self.rows.len())
            .filter(|row| loads.contains(&self.rows[*row].load_id) || self.named_by(*row).any(is_recent));
        payouts.map(|payout| self.payouts[payout].1.amount).chain(rows.map(|row| self.rows[row].place.amount)).collect()
    }

    pub fn drop_rows(&mut self) {
        self.rows = Vec::new();
    }

    /// Adds all that these amounts lead to, through the book's payouts and the rows that it has.
    pub fn spread(&self, amounts: &mut Amounts, resolutions: &[Resolution]) {
        let amount_of = |payout: usize| self.payouts[payout].1.amount;
        let fees = (0..self.payouts.len()).filter_map(|payout| Some((amount_of(payout), self.net_of_fee(payout)?)));
        let names = self
            .rows
            .iter()
            .enumerate()
            .flat_map(|(index, row)| self.named_by(index).map(move |payout| (row.place.amount, amount_of(payout))));
        let by_hand = resolutions.iter().flat_map(|resolution| resolution.members.amounts().tuple_windows());
        let links = fees.chain(names).chain(by_hand).flat_map(|(one, other)| [(one, other), (other, one)]);
        let links = links.into_group_map();
        let mut unfollowed = amounts.iter().copied().collect_vec();
        while let Some(amount) = unfollowed.pop() {
            unfollowed.extend(links.get(&amount).into_iter().flatten().filter(|linked| amounts.insert(**linked)));
        }
    }

    pub fn is_among(&self, pair: &Pair, amounts: &Amounts) -> bool {
        self.own_amounts(pair).any(|amount| amounts.contains(&amount))
    }

    /// Those of other payouts that the pair's row names. They are kept with its item, so that they lead back to it.
    pub fn named_amounts(&self, pair: &Pair) -> Vec<Amount> {
        let named = pair.row.into_iter().flat_map(|row| self.named_by(row)).map(|payout| self.payouts[payout].1.amount);
        named.filter(|amount| !self.own_amounts(pair).contains(amount)).sorted().dedup().collect()
    }

    fn own_amounts(&self, pair: &Pair) -> impl Iterator<Item = Amount> {
        let expected = pair.payout.map(|payout| self.payouts[payout].1.amount);
        expected.into_iter().chain(pair.row.map(|row| self.rows[row].place.amount))
    }

    fn named_by(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows[row].named.iter().flat_map(|group| &self.batches.groups[*group]).copied()
    }
}
