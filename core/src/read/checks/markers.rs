//! The values in the columns that `sign` and `keep` test, such as "Debit". A new one may mean what the feed thinks not.

use crate::feed::{CellRef, Feed, RowTest, header_key};
use crate::read::cut::layout::{Layout, Test};
use crate::read::cut::record::Record;
use crate::{Amount, Totals, canonical_text, limits};

#[derive(Clone, Debug)]
pub struct MarkerColumn {
    pub test: RowTest,
    pub is_sign: bool,
    pub markers: Vec<Marker>,
}

#[derive(Clone, Debug)]
pub struct Marker {
    /// As it was first written.
    pub text: String,
    pub part: Option<String>,
    pub line: u64,
    pub totals: Totals,
    folded: String,
}

impl MarkerColumn {
    pub fn all(feed: &Feed) -> Vec<Self> {
        let tests = feed.signs().map(|test| (test, true)).chain(feed.file.keep.iter().map(|test| (test, false)));
        tests.map(|(test, is_sign)| Self { test: test.clone(), is_sign, markers: Vec::new() }).collect()
    }

    /// What the precedents of its values start with. They are stored, so their form is fixed.
    pub fn topic(&self) -> String {
        match &self.test.from {
            CellRef::Span(first, last) => format!("new_marker {first}-{last}: "),
            CellRef::Position(index) => format!("new_marker {}: ", index + 1),
            CellRef::Headers(headers) => format!("new_marker {:?}: ", header_key(&headers[0])),
        }
    }

    pub fn precedent(&self, marker: &Marker) -> String {
        self.topic() + &marker.folded
    }

    fn see(&mut self, text: &str, part: Option<&str>, line: u64, (currency, amount): (&str, Amount)) {
        // With more than the most that can be known, one of them is sure to be new.
        if self.markers.len() > 2 * limits::MARKER_VALUES {
            return;
        }
        let place = self.markers.iter().position(|marker| marker.text == text).unwrap_or_else(|| {
            let folded: String = canonical_text(text).to_lowercase().chars().take(limits::SLOT_TEXT_BYTES).collect();
            self.markers.iter().position(|marker| marker.folded == folded).unwrap_or_else(|| {
                let text = text.to_owned();
                let part = part.map(str::to_owned);
                self.markers.push(Marker { text, part, line, totals: Totals::default(), folded });
                self.markers.len() - 1
            })
        });
        let _ = self.markers[place].totals.add(currency, amount);
    }
}

/// The marker columns of one part.
pub(in crate::read) struct MarkerWatch<'a> {
    tests: Vec<Test<'a>>,
    part: Option<&'a str>,
}

impl<'a> MarkerWatch<'a> {
    pub fn new(feed: &'a Feed, layout: &Layout, part: Option<&'a str>) -> Self {
        Self { tests: feed.signs().chain(&feed.file.keep).map(|test| layout.data_test(test)).collect(), part }
    }

    /// A row without money can make no total wrong. One that is left out shows only the values that leave it out.
    pub fn see(&self, columns: &mut [MarkerColumn], record: &Record, is_kept: bool, money: (&str, Amount)) {
        for (column, test) in columns.iter_mut().zip(&self.tests) {
            if money.1 != Amount::ZERO && (is_kept || !column.is_sign && !test.matches(record)) {
                column.see(test.text(record), self.part, record.line, money);
            }
        }
    }
}
