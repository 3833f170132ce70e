//! What one set of rows changes about another, in a way that explains it.
//!
//! Identical rows are taken out by their hashes, so that only the rest need be held: `Side`, then
//! `Leftovers`, then `Comparison::of`.

mod leftovers;
mod line;
mod pairing;
mod rows;
mod shape;

use std::cmp::Reverse;

pub use leftovers::Leftovers;
pub use line::{Change, ChangeKind, Line};
pub use rows::{Keys, Row, RowId, Side, unmatched};
use serde::{Deserialize, Serialize};
pub use shape::Shape;

use crate::feed::SlotKind;
use crate::{Amount, Column, Inexact, LoadId, NO_CURRENCY, Totals, counted, grouped, listed};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Money {
    pub before: Totals,
    pub after: Totals,
    pub net: Totals,
}

impl Money {
    pub fn new(before: Totals, after: Totals) -> Result<Self, Inexact> {
        Ok(Self { net: after.minus(&before)?, before, after })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Diff {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub unchanged: usize,
    /// Of those that differ, where they are too many to hold. None is then paired as changed.
    #[serde(default)]
    pub unlisted: usize,
    #[serde(flatten)]
    pub money: Money,
    /// Rows added, rows removed and each changed row's difference, summed without signs.
    pub movement: Totals,
    pub shape: Shape,
    /// The shape, in a sentence.
    pub summary: String,
}

#[derive(Debug)]
pub struct Comparison {
    pub columns: Vec<Column>,
    pub diff: Diff,
    /// Largest difference first, unless `lead_with_the_question` has been asked.
    pub changes: Vec<Change>,
    /// The movement if the new rows were added beside the old.
    pub new_gross: Totals,
}

impl Comparison {
    /// In a file that overlaps others new rows are no news, so the changed and removed ones go first. Then come new
    /// ones of the loads that are `questioned` for their own sake.
    pub fn lead_with_the_question(&mut self, questioned: &[LoadId]) {
        let is_questioned = |row: &Line| questioned.contains(&LoadId(row.id.0));
        self.changes.sort_by_key(|change| (change.old.is_none(), !change.rows().any(is_questioned)));
        let Diff { added, removed, changed, .. } = self.diff;
        if added > 0
            && removed + changed > 0
            && self.diff.unlisted == 0
            && matches!(self.diff.shape, Shape::Edited | Shape::SameTotal)
        {
            let edits = [(changed, "changed"), (removed, "gone")].into_iter().filter(|(count, _)| *count > 0);
            let edits = listed(edits.map(|(count, how)| format!("{} {how}", counted(count, "row"))));
            self.diff.summary = format!("{edits}. The rest is new: {}.", counted(grouped(added), "row"));
        }
    }

    /// Roughly, in memory.
    pub fn kilobytes(&self) -> usize {
        1 + self.changes.iter().flat_map(Change::rows).map(Line::bytes).sum::<usize>() / 1024
    }

    /// What the rows that are not listed do to each currency's total.
    pub fn unlisted_net(&self) -> Result<Totals, Inexact> {
        let mut net = self.diff.money.net.clone();
        self.changes.iter().try_for_each(|change| net.add(&change.currency, change.difference.negated())).map(|()| net)
    }

    pub fn of(slot: SlotKind, keys: Keys, mut leftovers: Leftovers) -> Result<Self, Inexact> {
        if !leftovers.is_whole {
            leftovers.keep_the_largest();
        }
        let evidence = shape::Evidence::gather(keys, &leftovers);
        let Leftovers { columns, sides: [old, new], left: [gone, come], is_whole, .. } = leftovers;
        let money = old.money;
        let unchanged = old.hashes.len() - gone.ids.len();
        drop((old.hashes, new.hashes));
        let mut changes = Vec::new();
        let mut movement = Totals::default();
        for (old, new) in pairing::pair(&columns, [gone.lines, come.lines], is_whole) {
            let [before, after] =
                [&old, &new].map(|row| row.as_ref().map(|row| (money.currency_among(row.cells()), row.amount)));
            let (currency, mut difference) =
                after.or(before.map(|(currency, _)| (currency, Amount::ZERO))).unwrap_or((NO_CURRENCY, Amount::ZERO));
            let changes_slot = old
                .iter()
                .zip(&new)
                .any(|(old, new)| old.differences(new, &columns).any(|index| slot.holds(columns[index].role)));
            // A row that changes its slot or currency leaves one total whole, and enters another.
            let whole_moves = changes_slot || before.is_some_and(|(other, _)| other != currency);
            let entering = difference;
            if let Some((_, amount)) = before.filter(|(same, _)| *same == currency) {
                difference = difference.minus(amount)?;
            }
            if let Some((left, amount)) = before.filter(|_| whole_moves) {
                movement.add(left, amount.magnitude())?;
            }
            movement.add(currency, if whole_moves { entering } else { difference }.magnitude())?;
            changes.push(Change { currency: currency.to_owned(), difference, old, new });
        }
        changes.sort_by_key(|change| (Reverse(change.difference.magnitude()), change.rows().next().map(|row| row.id)));
        let changed = changes.iter().filter(|change| change.kind() == ChangeKind::Changed).count();
        let added = come.ids.len() - changed;
        let removed = gone.ids.len() - changed;
        let unlisted = added + removed + changed - changes.len();
        let money = Money::new(old.total, new.total)?;
        let (shape, mut summary) =
            evidence.describe(&columns, [added, removed, changed, unchanged], &money.net, &changes);
        if !is_whole {
            movement = Totals::sum([&gone.gross, &come.gross])?;
            summary += &format!(
                " So many rows differ that none is paired as changed, and only the {} largest are listed.",
                grouped(changes.len())
            );
        }
        let diff = Diff { added, removed, changed, unchanged, unlisted, money, movement, shape, summary };
        Ok(Self { columns, diff, changes, new_gross: new.gross })
    }
}
