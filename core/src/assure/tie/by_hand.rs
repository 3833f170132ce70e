//! Within one answer, which row is whose.

use itertools::Itertools;

use super::{Book, Pair, TieState};
use crate::Amount;

impl Book {
    /// A payout keeps the row that names it, and the others go by size if they are as many. Where that leaves more unaccounted for than
    /// their sums do, the money has come together or in parts, and all are pooled.
    pub(super) fn by_hand(&self, id: i64, mut payouts: Vec<usize>, mut rows: Vec<usize>) -> Vec<Pair> {
        let names = |(payout, row): &(usize, usize)| {
            self.rows[*row].named.iter().any(|group| self.batches.groups[*group].contains(payout))
        };
        let offers = payouts.iter().copied().cartesian_product(rows.iter().copied()).filter(names).sorted_by_key(
            |&(payout, row)| {
                (!self.is_paid_by(payout, row), (self.rows[row].place.date - self.payouts[payout].1.date).abs())
            },
        );
        let mut sides = Vec::new();
        for (payout, row) in offers {
            if payouts.contains(&payout) && rows.contains(&row) {
                payouts.retain(|other| *other != payout);
                rows.retain(|other| *other != row);
                sides.push((Some(payout), Some(row)));
            }
        }
        let are_all_named = payouts.is_empty() && rows.is_empty();
        if payouts.len() == rows.len() {
            payouts.sort_by_key(|payout| self.payouts[*payout].1.amount);
            rows.sort_by_key(|row| self.rows[*row].place.amount);
        }
        sides.extend(payouts.into_iter().zip_longest(rows).map(|both| both.left_and_right()));

        let difference = |(payout, row): &(Option<usize>, Option<usize>)| {
            let found = row.map(|row| self.rows[row].place.amount).unwrap_or_default();
            found.minus(payout.map(|payout| self.payouts[payout].1.amount).unwrap_or_default()).unwrap_or_default()
        };
        let sum = |amounts: &mut dyn Iterator<Item = Amount>| {
            amounts.fold(Amount::ZERO, |sum, amount| sum.plus(amount).unwrap_or(sum))
        };
        let one_by_one = sum(&mut sides.iter().map(|both| difference(both).magnitude()));
        let together = sum(&mut sides.iter().map(difference)).magnitude();
        let is_pooled = together < one_by_one && (!are_all_named || together == Amount::ZERO);
        let pair = |(payout, row)| Pair { payout, row, state: TieState::Explained, resolution: Some(id), is_pooled };
        sides.into_iter().map(pair).collect()
    }
}
