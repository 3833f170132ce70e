//! Adds a file's rows up by slot, keeping hashes and totals but no rows.

use super::slot_hashes::SlotHashes;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::RangeInclusive;

use super::balances::{BalanceWatch, Ended};
use super::container::Parts;
use super::doubt::Place as DoubtPlace;
use super::keys::{KeyReader, KeyVerdict, LoadKeys, Suspects};
use super::part_copies::PartContents;
use super::piece::Piece;
use super::problem::{Halt, Problem, Problems, ReadError, Refusal};
use super::router::Router;
use super::scan::{At, Row, Shape, scan, scan_within};
use super::slot_summary::SlotSummary;
use super::sum_row::SumWatch;
use crate::decide::fingerprint::{Repetition, RowHasher, fingerprint};
use crate::decide::sameness::Content;
use crate::feed::{BlankKeys, DoubtKind, SlotKind};
use crate::{Amount, Column};
use crate::{ColumnRole, Feed, KeyStatus, Reason, Totals, canonical_text, counted, limits, listed, quoted, vendor_key};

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
    collapsed: Vec<(usize, u64)>,
    /// Rows of one slot that stand together, with its place. It is empty if there are too many such stretches.
    stretches: Vec<(usize, RangeInclusive<At>)>,
}

pub fn read(feed: &Feed, parts: &Parts) -> Result<Reading, ReadError> {
    read_visiting(feed, parts, &mut |_, _| Ok(()))
}

/// Shows `visit` each sound row with its slot's key, before it is known whether the file passes, or the row is a
/// repeat that collapses.
pub fn read_visiting(feed: &Feed, parts: &Parts, visit: Visitor<'_>) -> Result<Reading, ReadError> {
    read_suspecting(feed, parts, Suspects::default(), visit)
}

type Visitor<'a> = &'a mut dyn FnMut(&str, &Row<'_>) -> io::Result<()>;

fn read_suspecting(feed: &Feed, parts: &Parts, suspects: Suspects, visit: Visitor<'_>) -> Result<Reading, ReadError> {
    let mut summary = Summary {
        feed,
        parts,
        hasher: RowHasher::content(feed),
        hashes: SlotHashes::default(),
        keys: KeyReader::new(feed, &suspects),
        router: Router::default(),
        slots: Vec::new(),
        first_blank_key: None,
        repeated_keys: Problems::default(),
        collapsed: Vec::new(),
        stretches: Some(Vec::new()),
        part_contents: PartContents::new(parts),
        sums: (!feed.trusts(DoubtKind::SumRow)).then(SumWatch::default),
        balances: Some(BalanceWatch::new(feed, parts)),
    };
    let (mut shape, mut problems) = scan(feed, parts, &mut |row| summary.add(row, visit))?;
    let mut more: Suspects = summary.slots.iter_mut().flat_map(|slot| slot.keys.new_suspects()).collect();
    if !more.is_empty() {
        drop(summary);
        more.extend(suspects);
        return read_suspecting(feed, parts, more, &mut |_, _| Ok(()));
    }
    if problems.is_empty() {
        summary.settle_balances(&mut shape).err().into_iter().for_each(|problem| problems.push(problem));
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
            "The file has no data rows{skipped}. Export it again, or if days without rows are normal, \
             set `allow_empty = true` under [delivery]."
        );
        problems.push(Problem::new(Reason::Empty, message));
    }
    if let Some(refusal) = problems.into_refusal() {
        let sound = summary.slots.iter().flat_map(|slot| slot.summary.days());
        let days: BTreeSet<_> = sound.chain(shape.damaged_days).take(limits::QUARANTINED_DAYS + 1).collect();
        let has_no_other_days = shape.is_read_to_its_end && (1..=limits::QUARANTINED_DAYS).contains(&days.len());
        return Err(ReadError::Refused(Box::new(Refusal { days, has_no_other_days, ..refusal })));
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

impl Reading {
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
        visit: impl FnMut(usize, &Row<'_>) -> io::Result<bool>,
    ) -> io::Result<()> {
        self.for_each_row_of(feed, parts, &vec![true; self.slots.len()], visit)
    }

    /// Likewise for the slots that are `wanted`, which costs little for the others.
    pub fn for_each_row_of(
        &self,
        feed: &Feed,
        parts: &Parts,
        wanted: &[bool],
        mut visit: impl FnMut(usize, &Row<'_>) -> io::Result<bool>,
    ) -> io::Result<()> {
        let stretches = self.stretches.iter().filter(|(place, _)| wanted[*place]).map(|(_, stretch)| stretch.clone());
        let stretches: Option<Vec<_>> =
            (wanted.contains(&false) && !self.stretches.is_empty()).then(|| stretches.collect());
        let changed = || io::Error::other("the file changed while it was being read");
        let places = self.slots.iter().enumerate().map(|(index, slot)| (slot.key.clone(), index));
        let mut router = Router { places: places.collect(), ..Router::default() };
        let mut wants_more = true;
        let (_, problems) = scan_within(feed, parts, stretches.as_deref(), &mut |row| {
            let slot = router.find(feed, row).ok_or_else(changed)?;
            let is_collapsed = self.collapsed.binary_search(&(row.part, row.line)).is_ok();
            wants_more = wants_more && (is_collapsed || !wanted[slot] || visit(slot, row)?);
            if wants_more { Ok(None) } else { Err(Halt::SeenEnough) }
        })?;
        // A pass that leaves rows out cannot meet the controls.
        if problems.is_empty() || !wants_more || stretches.is_some() { Ok(()) } else { Err(changed()) }
    }
}

struct SlotSoFar {
    summary: SlotSummary,
    first_line: u64,
    keys: LoadKeys,
}

struct Summary<'a> {
    feed: &'a Feed,
    parts: &'a Parts,
    hasher: RowHasher,
    hashes: SlotHashes,
    keys: Option<KeyReader<'a>>,
    router: Router,
    slots: Vec<SlotSoFar>,
    first_blank_key: Option<Problem>,
    repeated_keys: Problems,
    part_contents: PartContents<'a>,
    sums: Option<SumWatch>,
    balances: Option<BalanceWatch<'a>>,
    stretches: Option<Vec<(usize, RangeInclusive<At>)>>,
    collapsed: Vec<(usize, u64)>,
}

impl Summary<'_> {
    fn add(&mut self, row: &Row<'_>, visit: Visitor<'_>) -> Result<Option<Problem>, Halt> {
        let (place, problem) = match self.router.find(self.feed, row) {
            Some(place) => (place, None),
            None => (self.slots.len(), self.open_slot(row)?),
        };
        self.note_stretch(place, (row.part, row.line));
        let slot = &mut self.slots[place];
        visit(&slot.summary.key, row)?;
        if let Some(keys) = &mut self.keys {
            let part = self.parts.all[row.part].name.as_deref();
            match keys.see(&mut slot.keys, row) {
                KeyVerdict::New => {}
                KeyVerdict::Blank if self.first_blank_key.is_some() => {}
                KeyVerdict::Blank => {
                    let blank = Problem::new(Reason::KeyMissing, "").at_line(row.line).in_part(part);
                    self.first_blank_key = Some(blank.in_column(&keys.column_names()));
                }
                KeyVerdict::Repeated(repeat) => self.repeated_keys.push(repeat.in_part(part)),
                KeyVerdict::Collapsed => {
                    self.collapsed.push((row.part, row.line));
                    return Ok(problem);
                }
            }
        }
        self.hashes.add(place, self.hasher.join(row.values));
        self.part_contents
            .add(row.part, || slot.keys.row_hashes.last().copied().unwrap_or_else(|| self.hasher.hash(row.values)));
        let summary = &mut slot.summary;
        summary.first_row_date = summary.first_row_date.min(row.own_date);
        if row.own_date != summary.last_row_date {
            summary.row_dates.insert(row.own_date);
        }
        if row.date > summary.last_row_date {
            (summary.last_row_date, summary.last_dated_row) = (row.date, (row.part, row.line));
        }
        if let Some(balances) = &mut self.balances {
            balances.see(row);
        }
        if let Some(sums) = &mut self.sums {
            sums.see(place, row);
        }
        if self.feed.delivery.slot == SlotKind::Date && summary.batch.as_deref() != row.batch {
            summary.batch = None;
        }
        Ok(problem.or(summary.tally.add(row.currency, row.amount).err()))
    }

    /// A statement without entries gets its slot here.
    fn settle_balances(&mut self, shape: &mut Shape) -> Result<(), Problem> {
        let mut ends = Vec::new();
        let is_of_its_statement = |column: &Column| column.reads("statement_date");
        let has_statements_for_slots = self.feed.column_with(ColumnRole::Date).is_some_and(is_of_its_statement);
        for ended in std::mem::take(&mut shape.statements) {
            let Ended { part, ref vendor, date, ref batch, ref currency, page } = ended;
            let (line, batch) = (page.line, batch.as_deref());
            let row = Row {
                part,
                line,
                values: &[],
                vendor,
                date,
                own_date: date,
                batch,
                currency,
                amount: Amount::ZERO,
                instant: None,
            };
            let mut place = self.router.find(self.feed, &row);
            if place.is_none() && page.entries == 0 && has_statements_for_slots {
                place = Some(self.slots.len());
                self.open_slot(&row)?.map_or(Ok(()), |problem| Err(problem.at_line(line)))?;
            }
            ends.push((place.filter(|_| has_statements_for_slots), ended));
        }
        let mut slots: Vec<&mut SlotSummary> = self.slots.iter_mut().map(|slot| &mut slot.summary).collect();
        self.balances.take().map_or(Ok(()), |balances| balances.settle(&mut slots, &ends, shape))
    }

    fn note_stretch(&mut self, place: usize, at: At) {
        let Some(stretches) = &mut self.stretches else { return };
        match stretches.last_mut() {
            Some((last, stretch)) if *last == place => *stretch = *stretch.start()..=at,
            _ => stretches.push((place, at..=at)),
        }
        self.stretches.take_if(|stretches| stretches.len() > limits::REMEMBERED_STRETCHES);
    }

    fn open_slot(&mut self, row: &Row<'_>) -> Result<Option<Problem>, Problem> {
        if self.slots.len() == limits::get().slots {
            let message = format!(
                "It fills more than {} slots. Send a shorter period, or check the feed's roles.",
                limits::get().slots
            );
            return Err(Problem::new(Reason::MixedSlots, message).at_line(row.line));
        }
        let summary = SlotSummary {
            key: self.router.key.clone(),
            batch: row.batch.map(str::to_owned),
            last_dated_row: (row.part, row.line),
            ..SlotSummary::empty(self.feed, row.vendor, row.date)
        };
        let mixed = self.slots.first().filter(|_| !self.feed.delivery.split).map(|first| self.mixed(first, row));
        self.router.places.insert(summary.key.clone(), self.slots.len());
        self.slots.push(SlotSoFar { summary, first_line: row.line, keys: LoadKeys::default() });
        Ok(mixed.or_else(|| unknown_vendor(self.feed, row.vendor)))
    }

    fn mixed(&self, first: &SlotSoFar, row: &Row<'_>) -> Problem {
        let other = &first.summary;
        let (role, here, there) = if vendor_key(row.vendor) != vendor_key(&other.vendor) {
            (ColumnRole::Vendor, row.vendor.to_owned(), other.vendor.clone())
        } else if self.feed.delivery.slot != SlotKind::Batch && row.date != other.last_row_date {
            (ColumnRole::Date, row.date.to_string(), other.last_row_date.to_string())
        } else {
            (ColumnRole::Batch, row.batch.unwrap_or_default().to_owned(), other.batch.clone().unwrap_or_default())
        };
        let message = format!(
            "The {role} is {}, but {} on line {}, and this feed takes one {} per file. Send them separately, \
             or set `split = true` under [delivery].",
            quoted(&here),
            quoted(&there),
            first.first_line,
            self.feed.delivery.slot
        );
        Problem {
            column: self.feed.column_with(role).map(|column| column.name.clone()),
            ..Problem::new(Reason::MixedSlots, message)
        }
    }

    fn finish(self, mut shape: Shape) -> Reading {
        // A key is gone when the vendor's whole file lacks it, not when one quiet day has only a fee.
        let keyed = self.slots.iter().filter(|slot| slot.keys.blank_rows < slot.summary.tally.row_count());
        let keyed_vendors: std::collections::HashSet<String> =
            keyed.map(|slot| vendor_key(&slot.summary.vendor)).collect();
        let allows_blanks = self.feed.delivery.blank_keys == BlankKeys::Allow;
        let mut hashes = self.hashes.finish().into_iter();
        let finish = |SlotSoFar { mut summary, mut keys, .. }: SlotSoFar| {
            let mut row_hashes = hashes.next().unwrap_or_default();
            if keys.blank_rows > 0 {
                let is_partial = allows_blanks && keyed_vendors.contains(&vendor_key(&summary.vendor));
                summary.key_status = if is_partial { KeyStatus::Partial } else { KeyStatus::Missing };
            }
            let key_fingerprint = keys.has_keys.then(|| fingerprint(&mut keys.row_hashes));
            let content = Content { fingerprint: fingerprint(&mut row_hashes), key_fingerprint };
            let repetition = Repetition::of(if keys.has_keys { &keys.row_hashes } else { &row_hashes });
            SlotSummary { content, repetition, ..summary }
        };
        let mut slots: Vec<SlotSummary> = self.slots.into_iter().map(finish).collect();
        let keys_as_met: Vec<String> = slots.iter().map(|slot| slot.key.clone()).collect();
        slots.sort_by(|one, other| one.key.cmp(&other.key));
        let places: Vec<usize> = keys_as_met.iter().map(|key| slots.partition_point(|slot| slot.key < *key)).collect();
        let stretches =
            self.stretches.into_iter().flatten().map(|(as_met, stretch)| (places[as_met], stretch)).collect();
        let totals = Totals::sum(slots.iter().map(|slot| &slot.tally.totals)).unwrap_or_default();
        for doubt in shape.doubts.iter_mut().filter(|doubt| doubt.kind == DoubtKind::UnevenRows) {
            doubt.message += &format!(" As it is read, the file comes to {totals}.");
        }
        shape.doubts.extend(shape.skipped.doubt(shape.skipped_rows).filter(|_| slots.is_empty()));
        if !self.collapsed.is_empty() {
            shape
                .notices
                .push(format!("Left out as exact repeats of a key: {}.", counted(self.collapsed.len(), "row")));
        }
        Reading {
            slots,
            shape,
            first_blank_key: self.first_blank_key,
            repeated_keys: self.repeated_keys.into_refusal(),
            collapsed: self.collapsed,
            stretches,
        }
    }
}

pub fn unknown_vendor(feed: &Feed, vendor: &str) -> Option<Problem> {
    let known = feed.delivery.vendors.as_ref()?;
    if known.iter().any(|known| vendor_key(&canonical_text(known)) == vendor_key(vendor)) {
        return None;
    }
    let message = format!(
        "{} is not among this feed's vendors ({}). Send the file to its own feed, or add it to `vendors` under \
         [delivery].",
        quoted(vendor),
        listed(known.iter().take(20).map(|known| quoted(known)))
    );
    let column = feed.column_with(ColumnRole::Vendor).map(|column| column.name.clone());
    Some(Problem { column, ..Problem::new(Reason::UnknownVendor, message) })
}
