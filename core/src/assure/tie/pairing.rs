//! Which row is whose: first by a reviewer's word, then by reference, then by amount and date.

use itertools::Itertools;

use super::{Book, Pair, Resolution, TieState};
use crate::Amount;

struct Pairing<'a> {
    book: &'a Book,
    pairs: Vec<Pair>,
    payouts: Vec<Side>,
    rows: Vec<Side>,
}

#[derive(Clone, Copy, Default)]
struct Side {
    is_taken: bool,
    /// Why it has no other side. That lapses if one turns up.
    excuse: Option<i64>,
}

impl Book {
    /// Every payout and candidate, once. Nothing here depends on the order in which they came.
    pub fn pair(&mut self, resolutions: &[Resolution]) -> Vec<Pair> {
        self.rows.sort_unstable();
        let payouts = vec![Side::default(); self.payouts.len()];
        let rows = vec![Side::default(); self.rows.len()];
        let mut pairing = Pairing { book: self, pairs: Vec::new(), payouts, rows };
        pairing.by_hand(resolutions);
        pairing.by_reference(true);
        pairing.by_reference(false);
        // What is explained already must not take a row from its equal neighbour.
        pairing.by_amount(|side| !side.is_taken && side.excuse.is_none());
        pairing.by_amount(|side| !side.is_taken);
        pairing.with_the_rest()
    }
}

impl Pairing<'_> {
    fn take(&mut self, pair: Pair) {
        pair.payout.into_iter().for_each(|payout| self.payouts[payout].is_taken = true);
        pair.row.into_iter().for_each(|row| self.rows[row].is_taken = true);
        self.pairs.push(pair);
    }

    fn by_hand(&mut self, resolutions: &[Resolution]) {
        let marked = self.book.marked_payouts();
        for Resolution { id, members } in resolutions.iter().sorted_by_key(|resolution| -resolution.id) {
            let payouts = members.payouts.iter().map(|mark| marked(&members.currency, mark)).collect_vec();
            let rows = members.rows.iter().map(|mark| self.book.marked_row(members, mark)).collect_vec();
            if payouts.is_empty() || rows.is_empty() {
                payouts.into_iter().flatten().for_each(|payout| _ = self.payouts[payout].excuse.get_or_insert(*id));
                rows.into_iter().flatten().for_each(|row| _ = self.rows[row].excuse.get_or_insert(*id));
                continue;
            }
            let are_free = |found: &[Option<usize>], sides: &[Side]| {
                found.iter().all_unique() && found.iter().all(|index| index.is_some_and(|index| !sides[index].is_taken))
            };
            if are_free(&payouts, &self.payouts) && are_free(&rows, &self.rows) {
                let [payouts, rows] = [payouts, rows].map(|side| side.into_iter().flatten().collect());
                for pair in self.book.by_hand(*id, payouts, rows) {
                    match pair {
                        Pair { payout: Some(payout), row: None, is_pooled: false, .. } => {
                            _ = self.payouts[payout].excuse.get_or_insert(*id)
                        }
                        Pair { payout: None, row: Some(row), is_pooled: false, .. } => {
                            _ = self.rows[row].excuse.get_or_insert(*id)
                        }
                        _ => self.take(pair),
                    }
                }
            }
        }
    }

    /// Of several rows that name a batch, the nearest in time.
    fn by_reference(&mut self, is_equal: bool) {
        let book = self.book;
        let mut offers = Vec::new();
        for (index, row) in book.rows.iter().enumerate().filter(|(index, _)| !self.rows[*index].is_taken) {
            for &named in row.named.iter().flat_map(|group| &book.batches.groups[*group]) {
                let payout = &book.payouts[named].1;
                if !self.payouts[named].is_taken
                    && book.is_paid_by(named, index) == is_equal
                    && payout.currency == *row.place.currency
                {
                    offers.push(((row.place.date - payout.date).num_days().abs(), named, index));
                }
            }
        }
        offers.sort_unstable();
        let state = if is_equal { TieState::Matched } else { TieState::Differs };
        for (_, payout, row) in offers {
            if !self.payouts[payout].is_taken && !self.rows[row].is_taken {
                self.take(Pair { payout: Some(payout), row: Some(row), state, resolution: None, is_pooled: false });
            }
        }
    }

    /// A standing fee is the rule, so the amounts that it leaves come first.
    fn by_amount(&mut self, is_free: fn(Side) -> bool) {
        let book = self.book;
        self.by_amount_of(is_free, |payout| book.net_of_fee(payout));
        self.by_amount_of(is_free, |payout| Some(book.payouts[payout].1.amount));
    }

    /// A row that names a batch is that batch's, or nobody's.
    fn by_amount_of(&mut self, is_free: fn(Side) -> bool, wanted: impl Fn(usize) -> Option<Amount>) {
        let book = self.book;
        for (index, (tie, payout)) in book.payouts.iter().enumerate() {
            let Some(amount) = wanted(index).filter(|_| is_free(self.payouts[index])) else { continue };
            let [first, last] = [payout.date, book.due_by(index)].map(|date| (&*payout.currency, amount, date));
            let start =
                book.rows.partition_point(|row| (&*row.place.currency, row.place.amount, row.place.date) < first);
            let end = book.rows.partition_point(|row| (&*row.place.currency, row.place.amount, row.place.date) <= last);
            let may_serve = |row: &usize| {
                is_free(self.rows[*row]) && book.rows[*row].ties & 1 << tie != 0 && book.rows[*row].named.is_empty()
            };
            if let Some(row) = (start..end).find(may_serve) {
                self.take(Pair {
                    payout: Some(index),
                    row: Some(row),
                    state: TieState::Matched,
                    resolution: None,
                    is_pooled: false,
                });
            }
        }
    }

    fn with_the_rest(mut self) -> Vec<Pair> {
        for (sides, open) in [(&self.payouts, TieState::Due), (&self.rows, TieState::Unexpected)] {
            self.pairs.extend(sides.iter().enumerate().filter(|(_, side)| !side.is_taken).map(|(index, side)| Pair {
                payout: (open == TieState::Due).then_some(index),
                row: (open == TieState::Unexpected).then_some(index),
                state: side.excuse.map_or(open, |_| TieState::Explained),
                resolution: side.excuse,
                is_pooled: false,
            }));
        }
        self.pairs
    }
}
