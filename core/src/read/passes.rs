//! Reads a file: once, and again where a key may repeat or a row may be a total.

use std::collections::HashMap;

use super::checks::cards::{self, CardColumn, card_columns};
use super::checks::keys::{Hashes, Suspects};
use super::cut::container::Parts;
use super::problem::{Problem, ReadError};
use super::reading::Reading;
use super::scan::{Pass, scan};
use super::summary::{Summary, Visitor};
use crate::{Feed, Reason, counted};

pub fn read(feed: &Feed, parts: &Parts) -> Result<Reading, ReadError> {
    read_visiting(feed, parts, &mut |_| Ok(()))
}

/// Shows `visit` each sound row with its slot's key, before it is known whether the file passes, or the row is a
/// repeat that collapses. Then comes `None`, before the fingerprints are worked out.
pub fn read_visiting(feed: &Feed, parts: &Parts, visit: Visitor<'_>) -> Result<Reading, ReadError> {
    read_suspecting(feed, parts, Suspects::default(), visit)
}

fn read_suspecting(feed: &Feed, parts: &Parts, suspects: Suspects, visit: Visitor<'_>) -> Result<Reading, ReadError> {
    let mut summary = Summary::new(feed, parts, &suspects);
    let (mut shape, mut problems) =
        scan(feed, parts, Pass::First, Hashes::under(feed), &mut |row, hashes| summary.add(row, hashes, visit))?;
    visit(None)?;
    let has_seen_all = problems.is_empty() && cards::is_one_table(&feed.file, parts);
    if feed.file.stops_cards() && shape.cards.is_empty() && !has_seen_all {
        shape.cards = card_columns(&feed.file, parts)?;
    }
    if let Some(refusal) = CardColumn::refusal(&shape.cards) {
        return Err(ReadError::Refused(Box::new(refusal)));
    }
    let mut more: Suspects = summary.slots.iter_mut().flat_map(|slot| slot.keys.new_suspects()).collect();
    if !more.is_empty() {
        drop(summary);
        more.extend(suspects);
        return read_suspecting(feed, parts, more, &mut |_| Ok(()));
    }
    if problems.is_empty() {
        summary.settle_balances(&mut shape).err().into_iter().for_each(|problem| problems.push(problem));
    }
    let totals_rows = std::mem::take(&mut shape.totals_rows);
    if !problems.is_empty() || !shape.has_stated_total {
        totals_rows.into_iter().for_each(|problem| problems.push(problem));
    }
    let (copies, overlap) = summary.part_contents.compare();
    copies.into_iter().for_each(|copy| problems.push(copy));
    shape.notices.extend(overlap);
    if summary.slots.is_empty() && problems.is_empty() && !feed.delivery.allow_empty {
        let skipped = match shape.skipped_rows {
            0 => String::new(),
            rows => format!(" ({} left out by `keep` and `skip`)", counted(rows, "row")),
        };
        let message = format!(
            "The file has no data rows{skipped}. Export it again, or if days without rows are normal, set \
             `allow_empty = true` under [delivery]."
        );
        problems.push(Problem::new(Reason::Empty, message));
    }
    if let Some(refusal) = problems.into_refusal() {
        return Err(ReadError::Refused(Box::new(refusal)));
    }
    let suspects =
        summary.sums.take().filter(|_| !shape.has_stated_total).and_then(|sums| sums.suspects(&shape.labelled_sums));
    let keys_as_met: Vec<String> = summary.slots.iter().map(|slot| slot.summary.key.clone()).collect();
    let mut reading = summary.finish(shape);
    if let Some(mut suspects) = suspects {
        let as_met: HashMap<&String, usize> = keys_as_met.iter().zip(0..).collect();
        reading.for_each_row(feed, parts, |slot, row| {
            suspects.find(feed, as_met[&reading.slots[slot].key], row);
            Ok(true)
        })?;
        reading.for_each_row(feed, parts, |_, row| {
            suspects.note_words(feed, row);
            Ok(true)
        })?;
        reading
            .shape
            .doubts
            .extend(suspects.doubts(|slot| keys_as_met[slot].clone(), |part| parts.all[part].name.as_deref()));
    }
    Ok(reading)
}
