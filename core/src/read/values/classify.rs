//! All that can be said of a record without the ones before it. It is worked out on any core.

use std::ops::{Range, RangeInclusive};

use chrono::NaiveDateTime;

use super::cells::{RowReader, Typed};
use crate::read::checks::totals_row::Looks;
use crate::read::cut::layout::{RowFilter, Test};
use crate::read::cut::record::{Aside, Record};
use crate::read::row::At;
use crate::{Feed, Value};

/// What the feed takes a record for.
pub(in crate::read) enum Kind<'r, T> {
    /// Before a stretch that is wanted.
    Unwanted,
    /// After the last.
    Beyond,
    Aside(&'r Aside),
    /// A control row, or one that a `from_row` reads.
    Stated,
    /// The header, or a row above it.
    Heading,
    /// By this test, and whether it is a `keep`.
    Skipped(&'r Test<'r>, bool),
    Data(Data<'r, T>),
}

/// Its ranges are within the block's `Typed`.
pub(in crate::read) struct Data<'r, T> {
    pub values: Range<usize>,
    pub notes: Range<usize>,
    pub instant: Option<NaiveDateTime>,
    pub looks: Looks<'r>,
    pub digested: T,
}

#[derive(Clone)]
pub(in crate::read) struct Classifier<'a, D> {
    pub feed: &'a Feed,
    pub part: usize,
    pub header_line: u64,
    /// In order.
    pub stretches: Option<&'a [RangeInclusive<At>]>,
    pub filter: &'a RowFilter<'a>,
    pub reader: RowReader<'a>,
    pub digest: D,
}

impl<'a, T, D: FnMut(&[Value<'_>]) -> T> Classifier<'a, D> {
    pub fn on<'r>(&mut self, records: &'r [Record]) -> (Vec<Kind<'r, T>>, Typed<'r>)
    where
        'a: 'r,
    {
        let mut typed = Typed::with_room_for(records.len(), self.feed.columns.len());
        let kinds =
            records.iter().map(|record| self.other_kind(record).unwrap_or_else(|| self.data(record, &mut typed)));
        (kinds.collect(), typed)
    }

    #[inline(always)]
    fn other_kind<'r>(&self, record: &'r Record) -> Option<Kind<'r, T>>
    where
        'a: 'r,
    {
        if let Some(stretches) = self.stretches {
            let at = (self.part, record.line);
            match stretches.get(stretches.partition_point(|stretch| *stretch.end() < at)) {
                None => return Some(Kind::Beyond),
                Some(next) if !next.contains(&at) => return Some(Kind::Unwanted),
                Some(_) => {}
            }
        }
        if let Some(aside) = &record.aside {
            Some(Kind::Aside(aside))
        } else if record.line != self.header_line && self.filter.is_stated(record) {
            Some(Kind::Stated)
        } else if record.line <= self.header_line {
            Some(Kind::Heading)
        } else {
            self.filter.skipping(record).map(|(test, is_by_keep)| Kind::Skipped(test, is_by_keep))
        }
    }

    #[inline(always)]
    fn data<'r>(&mut self, record: &'r Record, typed: &mut Typed<'r>) -> Kind<'r, T>
    where
        'a: 'r,
    {
        let first_value = typed.values.len();
        let first_note = typed.notes.len();
        self.reader.read(record, typed);
        Kind::Data(Data {
            values: first_value..typed.values.len(),
            notes: first_note..typed.notes.len(),
            instant: self.reader.instant(),
            looks: Looks::of(record),
            digested: (self.digest)(&typed.values[first_value..]),
        })
    }
}
