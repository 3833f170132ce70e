//! Takes the rows that count already out of a file's rows for one slot. Both are multisets: two equal lines are two
//! rows.

use std::collections::BTreeSet;

use super::fingerprint::{RowHash, RowHasher};
use crate::read::{At, Piece, Row, SlotSummary};
use crate::{Column, Feed, Inexact, LoadId, Status, Value};

/// The rows that a slot's loads store, by their hashes over the columns that all of them share with the file.
pub struct Known {
    columns: Vec<Column>,
    hasher: RowHasher,
    counted: Vec<(RowHash, LoadId)>,
    /// Of pending, rejected and superseded loads, which hold counted rows too.
    uncounted: Vec<RowHash>,
    withdrawn: Vec<RowHash>,
}

impl Known {
    pub fn over(columns: &[Column]) -> Self {
        let (counted, uncounted, withdrawn) = Default::default();
        Self { columns: columns.to_vec(), hasher: RowHasher::over(columns, |_| true), counted, uncounted, withdrawn }
    }

    pub fn add(&mut self, load: LoadId, status: Status, values: &[Value<'_>]) {
        let hash = self.hasher.hash(values);
        match status {
            Status::Accepted => self.counted.push((hash, load)),
            Status::Withdrawn => self.withdrawn.push(hash),
            _ => self.uncounted.push(hash),
        }
    }
}

pub struct Sieve {
    known: Known,
    hasher: RowHasher,
    /// At the first place of each counted row: how often the file has had it.
    met: Vec<usize>,
    added: Piece,
    contained: Piece,
    added_lines: Vec<At>,
    kept_out_rows: u64,
}

#[derive(Debug)]
pub struct Sifted {
    pub added: SlotSummary,
    pub contained: SlotSummary,
    /// In order.
    pub added_lines: Vec<At>,
    /// The counted loads that have the contained rows.
    pub containing: BTreeSet<LoadId>,
    /// Counted rows that the file lacks, and their loads.
    pub lacked_rows: u64,
    pub lacked_loads: BTreeSet<LoadId>,
    /// Added rows that are, or were, kept out by people.
    pub kept_out_rows: u64,
    /// If the file has every counted row twice or more: how many distinct ones there are.
    pub distinct_twice_over: Option<u64>,
}

impl Sieve {
    pub fn new(feed: &Feed, mut known: Known) -> Self {
        known.counted.sort_unstable();
        known.uncounted.sort_unstable();
        known.withdrawn.sort_unstable();
        Self {
            hasher: RowHasher::over(&feed.columns, |column| {
                known.columns.iter().any(|shared| shared.name == column.name)
            }),
            met: vec![0; known.counted.len()],
            added: Piece::new(feed),
            contained: Piece::new(feed),
            added_lines: Vec::new(),
            kept_out_rows: 0,
            known,
        }
    }

    /// Whether the row is an added one.
    pub fn sift(&mut self, row: &Row<'_>) -> Result<bool, Inexact> {
        let hash = self.hasher.hash(row.values);
        let Known { counted, uncounted, withdrawn, .. } = &self.known;
        let first = counted.partition_point(|(known, _)| *known < hash);
        let times_counted = counted[first..].partition_point(|(known, _)| *known == hash);
        if times_counted > 0 {
            self.met[first] += 1;
            if self.met[first] <= times_counted {
                return self.contained.add(row.values).map(|()| false);
            }
        }
        let times_uncounted =
            uncounted.partition_point(|known| *known <= hash) - uncounted.partition_point(|known| *known < hash);
        // A withdrawn row stood beside those that count, so an equal one that counts does not stand for it.
        self.kept_out_rows += u64::from(times_uncounted > times_counted || withdrawn.binary_search(&hash).is_ok());
        self.added_lines.push((row.part, row.line));
        self.added.add(row.values).map(|()| true)
    }

    pub fn finish(self, whole: &SlotSummary) -> Sifted {
        let mut containing = BTreeSet::new();
        let mut lacked_loads = BTreeSet::new();
        let mut first = 0;
        let mut lacked_rows = 0;
        let mut distinct_twice_over = Some(0);
        for equal in self.known.counted.chunk_by(|one, other| one.0 == other.0) {
            let (had, lacked) = equal.split_at(self.met[first].min(equal.len()));
            containing.extend(had.iter().map(|(_, load)| load));
            lacked_loads.extend(lacked.iter().map(|(_, load)| load));
            lacked_rows += lacked.len() as u64;
            distinct_twice_over =
                distinct_twice_over.filter(|_| self.met[first] >= 2 * equal.len()).map(|distinct| distinct + 1);
            first += equal.len();
        }
        Sifted {
            added: self.added.finish_as_addition(whole),
            contained: SlotSummary { balances: None, ..self.contained.finish(whole) },
            added_lines: self.added_lines,
            kept_out_rows: self.kept_out_rows,
            distinct_twice_over: distinct_twice_over.filter(|distinct| *distinct > 0),
            containing,
            lacked_rows,
            lacked_loads,
        }
    }
}
