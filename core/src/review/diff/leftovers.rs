//! The rows of each side that the other lacks. All are added up, but only so many are held.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::line::{Line, compared};
use super::rows::{RowId, Side, unmatched};
use crate::{Amount, Column, ColumnRole, Inexact, Totals, Value, limits};

/// Of each side, where not all can be held.
const LISTED_ROWS: usize = 5_000;

pub struct Leftovers {
    pub(super) columns: Vec<Column>,
    pub(super) sides: [Side; 2],
    pub(super) left: [Left; 2],
    hasher: RandomState,
    bytes: usize,
    /// No row has been dropped.
    pub(super) is_whole: bool,
}

#[derive(Default)]
pub(super) struct Left {
    /// In order.
    pub ids: Vec<RowId>,
    pub lines: Vec<Line>,
    /// Summed without signs.
    pub gross: Totals,
    /// Sums of hashes, which two sides share if they have the same rows: but for the signs, and but for the keys.
    pub flipped: u64,
    pub keyless: u64,
}

impl Leftovers {
    /// Old, then new.
    pub fn between(columns: Vec<Column>, [mut old, mut new]: [Side; 2]) -> Self {
        let left = unmatched(&mut old, &mut new).map(|ids| Left { ids, ..Left::default() });
        Self { columns, sides: [old, new], left, hasher: RandomState::default(), bytes: 0, is_whole: true }
    }

    /// The rows of that side which must be added, in order.
    pub fn wanted(&self, side: usize) -> &[RowId] {
        &self.left[side].ids
    }

    /// A row that is not wanted is passed over.
    pub fn add(&mut self, side: usize, id: RowId, values: &[Value<'_>]) -> Result<(), Inexact> {
        if self.wanted(side).binary_search(&id).is_err() {
            return Ok(());
        }
        let line = Line::of(&self.columns, id, values);
        let (currency, amount) = self.sides[side].money.read(values);
        let flipped = self.hash(&line, if side == 0 { amount.negated() } else { amount }, true);
        let keyless = self.hash(&line, amount, false);
        let left = &mut self.left[side];
        (left.flipped, left.keyless) = (left.flipped.wrapping_add(flipped), left.keyless.wrapping_add(keyless));
        left.gross.add(currency, amount.magnitude())?;
        self.bytes += left.lines.push_mut(line).bytes();
        if self.bytes > limits::get().diff_bytes {
            self.keep_the_largest();
        }
        Ok(())
    }

    fn hash(&self, line: &Line, amount: Amount, with_keys: bool) -> u64 {
        let is_compared = |column: &Column| column.role != Some(ColumnRole::Amount) && (with_keys || !column.is_key());
        let cells = self.columns.iter().zip(line.cells()).filter(|(column, _)| is_compared(column));
        cells.fold(self.hasher.hash_one(amount.units()), |so_far, (column, cell)| {
            self.hasher.hash_one((so_far, compared(column, cell)))
        })
    }

    pub(super) fn keep_the_largest(&mut self) {
        (self.is_whole, self.bytes) = (false, 0);
        for Left { lines, .. } in &mut self.left {
            lines.sort_unstable_by_key(|line| (Reverse(line.amount.magnitude()), line.id));
            let mut kept = 0;
            let room = self.bytes + limits::get().diff_bytes / 4;
            for line in lines.iter().take(LISTED_ROWS) {
                if self.bytes + line.bytes() > room {
                    break;
                }
                (kept, self.bytes) = (kept + 1, self.bytes + line.bytes());
            }
            lines.truncate(kept);
        }
    }
}
