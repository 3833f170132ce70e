//! Adds a file's rows up by slot, keeping hashes and totals but no rows.

use std::io;
use std::ops::RangeInclusive;

use super::balances::BalanceWatch;
use super::checks::keys::{Hashes, KeyReader, KeyVerdict, LoadKeys, Suspects, keep};
use super::checks::part_copies::PartContents;
use super::checks::sum_row::SumWatch;
use super::cut::container::Parts;
use super::problem::{Halt, Problem, Problems};
use super::reading::Reading;
use super::router::Router;
use super::row::{At, Row};
use super::shape::{Ended, Shape};
use super::slot_summary::SlotSummary;
use super::values::stated::heads_sections;
use crate::decide::fingerprint::{Content, Repetition, RowHash, fingerprint};
use crate::feed::{BlankKeys, DoubtKind, SlotKind};
use crate::{
    Amount, Column, ColumnRole, Feed, KeyStatus, Reason, Totals, canonical_text, counted, limits, listed, quoted,
    vendor_key,
};

pub(super) type Visitor<'a> = &'a mut (dyn FnMut(Option<(&str, &Row<'_>)>) -> io::Result<()> + Send);

pub(super) struct SlotSoFar {
    pub summary: SlotSummary,
    first_line: u64,
    hashes: Vec<RowHash>,
    pub keys: LoadKeys,
}

pub(super) struct Summary<'a> {
    feed: &'a Feed,
    parts: &'a Parts,

    keys: Option<KeyReader<'a>>,
    router: Router,
    pub slots: Vec<SlotSoFar>,
    first_blank_key: Option<Problem>,
    repeated_keys: Problems,
    pub part_contents: PartContents<'a>,
    pub sums: Option<SumWatch>,
    balances: Option<BalanceWatch<'a>>,
    stretches: Option<Vec<(usize, RangeInclusive<At>)>>,
    collapsed: Vec<(usize, u64)>,
}

impl<'a> Summary<'a> {
    pub fn new(feed: &'a Feed, parts: &'a Parts, suspects: &'a Suspects) -> Self {
        Self {
            feed,
            parts,

            keys: KeyReader::new(feed, suspects),
            router: Router::default(),
            slots: Vec::new(),
            first_blank_key: None,
            repeated_keys: Problems::default(),
            collapsed: Vec::new(),
            stretches: Some(Vec::new()),
            part_contents: PartContents::new(parts),
            sums: (!feed.trusts(DoubtKind::SumRow)).then(SumWatch::default),
            balances: Some(BalanceWatch::new(feed, parts)),
        }
    }

    pub fn add(&mut self, row: &Row<'_>, hashes: &Hashes, visit: Visitor<'_>) -> Result<Option<Problem>, Halt> {
        let (place, problem) = match self.router.find(self.feed, row) {
            Some(place) => (place, None),
            None => (self.slots.len(), self.open_slot(row)?),
        };
        self.note_stretch(place, (row.part, row.line));
        let slot = &mut self.slots[place];
        visit(Some((&slot.summary.key, row)))?;
        if let Some(keys) = &mut self.keys {
            let part = self.parts.all[row.part].name.as_deref();
            match keys.see(&mut slot.keys, row, hashes) {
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
        keep(&mut slot.hashes, hashes.content);
        self.part_contents.add(row.part, &hashes.whole);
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

    /// A statement or a section without entries gets its slot here.
    pub fn settle_balances(&mut self, shape: &mut Shape) -> Result<(), Problem> {
        let mut ends = Vec::new();
        let is_of_its_statement = |column: &Column| column.reads("statement_date") || heads_sections(column);
        let has_statements_for_slots = self.feed.column_with(ColumnRole::Date).is_some_and(is_of_its_statement);
        for ended in std::mem::take(&mut shape.statements) {
            let Ended { part, ref vendor, date, ref batch, ref currency, page } = ended;
            let line = page.line;
            let batch = batch.as_deref();
            let row = Row {
                part,
                line,
                values: &[],
                stored: &[],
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
        self.slots.push(SlotSoFar { summary, first_line: row.line, hashes: Vec::new(), keys: LoadKeys::default() });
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
            "The {role} is {}, but {} on line {}, and this feed takes one {} per file. Send them separately, or set \
             `split = true` under [delivery].",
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

    pub fn finish(self, mut shape: Shape) -> Reading {
        // A key is gone when the vendor's whole file lacks it, not when one quiet day has only a fee.
        let keyed = self.slots.iter().filter(|slot| slot.keys.blank_rows < slot.summary.tally.row_count());
        let keyed_vendors: std::collections::HashSet<String> =
            keyed.map(|slot| vendor_key(&slot.summary.vendor)).collect();
        let allows_blanks = self.feed.delivery.blank_keys == BlankKeys::Allow;

        let finish = |SlotSoFar { mut summary, mut keys, hashes: mut row_hashes, .. }: SlotSoFar| {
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
