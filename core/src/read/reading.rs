//! What is known of a file that has been read, and the way to its rows again.

use std::io;
use std::ops::RangeInclusive;

use super::cut::container::Parts;
use super::doubt::Place as DoubtPlace;
use super::piece::Piece;
use super::problem::{Halt, Problem, Refusal};
use super::router::Router;
use super::row::{At, Row};
use super::scan::{Pass, scan};
use super::shape::Shape;
use super::slot_summary::SlotSummary;
use crate::{Feed, quoted};

/// A file that passes rule 1.
#[derive(Clone, Debug)]
pub struct Reading {
    /// By vendor, date and batch.
    pub slots: Vec<SlotSummary>,
    pub shape: Shape,
    /// Where a key is first found blank or absent.
    pub first_blank_key: Option<Problem>,
    pub repeated_keys: Option<Refusal>,
    /// The part and line of each row that was collapsed or omitted, in order.
    pub(super) collapsed: Vec<(usize, u64)>,
    /// Rows of one slot that stand together, with its place. It is empty if there are too many such stretches.
    pub(super) stretches: Vec<(usize, RangeInclusive<At>)>,
}

impl Reading {
    pub fn total(&self) -> Result<crate::Totals, crate::Inexact> {
        crate::Totals::sum(self.slots.iter().map(|slot| &slot.tally.totals))
    }

    /// As if the file lacked these rows, which are in order.
    pub fn without(&self, feed: &Feed, parts: &Parts, omitted: &[At]) -> io::Result<Self> {
        let mut pieces: Vec<(Piece, bool)> = self.slots.iter().map(|_| (Piece::new(feed), false)).collect();
        self.for_each_row(feed, parts, |place, row| {
            match omitted.binary_search(&(row.part, row.line)) {
                Ok(_) => pieces[place].1 = true,
                Err(_) => pieces[place].0.add(row.values).map_err(io::Error::other)?,
            }
            Ok(true)
        })?;
        let mut rest = self.clone();
        for (slot, (piece, _)) in rest.slots.iter_mut().zip(pieces).filter(|(_, (_, has_lost_rows))| *has_lost_rows) {
            *slot = piece.finish(slot);
        }
        rest.collapsed.extend(omitted);
        rest.collapsed.sort_unstable();
        let is_omitted = |(_, part, line): &DoubtPlace| omitted.binary_search(&(*part, *line)).is_ok();
        rest.shape.doubts.retain(|doubt| doubt.places.is_empty() || !doubt.places.iter().all(is_omitted));
        Ok(rest)
    }

    /// If it has cells that `feed` knows as erased: the same reading, with messages that do not quote them.
    pub fn under_erasures(&self, feed: &Feed, parts: &Parts) -> io::Result<Option<Self>> {
        let mut erased = std::collections::BTreeMap::new();
        self.for_each_row(feed, parts, |_, row| {
            let changed = row.values.iter().zip(row.stored).filter(|(read, stored)| read != stored);
            erased.extend(changed.map(|(read, stored)| (quoted(&read.to_string()), quoted(&stored.to_string()))));
            Ok(true)
        })?;
        if erased.is_empty() {
            return Ok(None);
        }
        let mut reading = self.clone();
        let Shape { doubts, skipped, notices, .. } = &mut reading.shape;
        let repeats = reading.repeated_keys.iter_mut().flat_map(|refusal| &mut refusal.problems);
        let messages =
            doubts.iter_mut().map(|doubt| &mut doubt.message).chain(skipped.rows.iter_mut().map(|row| &mut row.why));
        for message in messages.chain(notices).chain(repeats.map(|problem| &mut problem.message)) {
            *message = erased.iter().fold(std::mem::take(message), |said, (read, stored)| said.replace(read, stored));
        }
        Ok(Some(reading))
    }

    /// Roughly, in memory.
    pub fn kilobytes(&self) -> usize {
        2 * self.slots.len() + self.shape.headers.len() / 8 + self.collapsed.len() / 64 + self.stretches.len() / 16
    }

    /// Reads the file again, giving each row with its place in `slots`, until `visit` returns false.
    /// A second pass costs less than holding the rows, and retries never need it.
    pub fn for_each_row(
        &self,
        feed: &Feed,
        parts: &Parts,
        visit: impl FnMut(usize, &Row<'_>) -> io::Result<bool> + Send,
    ) -> io::Result<()> {
        self.for_each_row_of(feed, parts, &vec![true; self.slots.len()], visit)
    }

    /// Likewise for the slots that are `wanted`, which costs little for the others.
    pub fn for_each_row_of(
        &self,
        feed: &Feed,
        parts: &Parts,
        wanted: &[bool],
        mut visit: impl FnMut(usize, &Row<'_>) -> io::Result<bool> + Send,
    ) -> io::Result<()> {
        let stretches = self.stretches.iter().filter(|(place, _)| wanted[*place]).map(|(_, stretch)| stretch.clone());
        let stretches: Option<Vec<_>> =
            (wanted.contains(&false) && !self.stretches.is_empty()).then(|| stretches.collect());
        let changed = || io::Error::other("the file changed while it was being read");
        let places = self.slots.iter().enumerate().map(|(index, slot)| (slot.key.clone(), index));
        let mut router = Router { places: places.collect(), ..Router::default() };
        let mut wants_more = true;
        let (_, problems) = scan(feed, parts, Pass::Again(stretches.as_deref()), |_| (), &mut |row, ()| {
            let slot = router.find(feed, row).ok_or_else(changed)?;
            let is_collapsed = self.collapsed.binary_search(&(row.part, row.line)).is_ok();
            wants_more = wants_more && (is_collapsed || !wanted[slot] || visit(slot, row)?);
            if wants_more { Ok(None) } else { Err(Halt::SeenEnough) }
        })?;
        // A pass that leaves rows out cannot meet the controls.
        if problems.is_empty() || !wants_more || stretches.is_some() { Ok(()) } else { Err(changed()) }
    }
}
