//! One row of a file, cut into cells but not yet understood.

use std::ops::Range;

use crate::feed::Edition;
use crate::read::problem::{Halt, Problem};
use crate::sensitive::cards::FEWEST_DIGITS;
use crate::{Amount, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
// As wide as a word: copying a `Cell` with padding after this stalled the processor for a tenth of all reading.
#[repr(u64)]
pub(in crate::read) enum CellKind {
    Text,
    /// Text that was written with escapes, so it cannot be a null marker.
    Escaped,
    /// A workbook's number, with a decimal point whatever the feed's `decimal_mark`.
    Number,
    /// A workbook's number that is too long for it to have kept every digit.
    RoundedNumber,
    /// A workbook's date, in ISO form whatever the column's `format`.
    Date,
    /// A float of 32 bits that is too large to have kept its cents.
    CoarseNumber,
    /// Of fixed width and padded on the left, in a line that ends before the cell does.
    CutShort,
    /// A workbook's `#REF!` and the like.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) struct Cell<'a> {
    pub text: &'a str,
    pub kind: CellKind,
}

impl<'a> Cell<'a> {
    pub fn text(text: &'a str) -> Self {
        Self { text: text.trim(), kind: CellKind::Text }
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::read) struct Record {
    pub line: u64,
    /// A quoted cell has text after its closing quote.
    pub stray_quote: bool,
    /// A cell holds a line break.
    pub multiline: bool,
    /// The file ends here without a line break.
    pub unterminated: bool,
    pub aside: Option<Aside>,
    /// `="0007"` stands for `0007`: it is written so that a spreadsheet leaves it alone.
    unwraps: bool,
    text: String,
    spans: Vec<Span>,
}

/// What a bank's format says of a record that is no data.
#[derive(Clone, Debug)]
pub(in crate::read) enum Aside {
    /// With the reason.
    NotBooked(String),
    /// Its cells name the statement that ends here.
    End(Page),
}

/// A statement's own figures, or those of one of its pages.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::read) struct Page {
    pub line: u64,
    pub opening: Option<Amount>,
    pub closing: Option<Amount>,
    pub movement: Amount,
    pub entries: u64,
    /// Of its entries, in any order.
    pub digest: u64,
    /// 0 unless the file gives one.
    pub number: u32,
    pub has_page_before: bool,
    pub has_page_after: bool,
}

/// Where a cell stands in its record's text.
#[derive(Clone, Debug)]
struct Span {
    whole: Range<usize>,
    trimmed: Range<usize>,
    kind: CellKind,
}

impl Record {
    pub fn under(edition: Edition) -> Self {
        Self { unwraps: edition >= Edition::SECOND, ..Self::default() }
    }

    pub fn start(&mut self, line: u64) {
        self.text.clear();
        self.spans.clear();
        self.aside = None;
        (self.line, self.stray_quote, self.multiline, self.unterminated) = (line, false, false, false);
    }

    /// With the cells of `head` as its first.
    pub fn start_like(&mut self, line: u64, head: &Self) {
        self.start(line);
        self.text.push_str(&head.text);
        self.spans.extend_from_slice(&head.spans);
    }

    pub fn push(&mut self, text: &str, kind: CellKind) {
        self.text.push_str(text);
        self.mark(self.text.len() - text.len()..self.text.len(), kind);
    }

    /// All cells at once: their text, and where each ends.
    pub fn set_cells(&mut self, text: &str, ends: &[usize]) {
        self.text.push_str(text);
        let mut start = 0;
        for &end in ends {
            self.mark(std::mem::replace(&mut start, end)..end, CellKind::Text);
        }
    }

    /// Takes the first line of `text` and returns its length, unless it has a quote.
    #[inline]
    pub fn set_plain_line(&mut self, text: &str, delimiter: u8) -> Option<usize> {
        let length = memchr::memchr3(b'\r', b'\n', b'"', text.as_bytes()).unwrap_or(text.len());
        if text.as_bytes().get(length) == Some(&b'"') {
            return None;
        }
        self.text.push_str(&text[..length]);
        let mut start = 0;
        for end in memchr::memchr_iter(delimiter, &text.as_bytes()[..length]).chain([length]) {
            self.mark(start..end, CellKind::Text);
            start = end + 1;
        }
        Some(length)
    }

    /// `="0007"` stays as it is written.
    pub fn keep_formulas(&mut self) {
        self.unwraps = false;
    }

    /// Roughly, in memory.
    pub fn size(&self) -> usize {
        self.text.capacity() + self.spans.capacity() * size_of::<Span>()
    }

    #[inline(always)]
    fn mark(&mut self, whole: Range<usize>, kind: CellKind) {
        let bytes = &self.text.as_bytes()[whole.clone()];
        let trimmed = if bytes
            .first()
            .zip(bytes.last())
            .is_none_or(|(first, last)| first.is_ascii_graphic() && last.is_ascii_graphic())
        {
            whole.clone()
        } else {
            let rest = self.text[whole.clone()].trim_start();
            whole.end - rest.len()..whole.end - rest.len() + rest.trim_end().len()
        };
        let trimmed = match &self.text.as_bytes()[trimmed.clone()] {
            [b'=', b'"', inner @ .., b'"'] if self.unwraps && !inner.contains(&b'"') => {
                let rest = self.text[trimmed.start + 2..trimmed.end - 1].trim_start();
                trimmed.end - 1 - rest.len()..trimmed.end - 1 - rest.len() + rest.trim_end().len()
            }
            _ => trimmed,
        };
        self.spans.push(Span { whole, trimmed, kind });
    }

    pub fn width(&self) -> usize {
        self.spans.len()
    }

    /// Every cell's bytes, with or without something between them.
    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// A bit for each of the first 64 cells that is not blank.
    pub fn filled_cells(&self) -> u64 {
        self.spans
            .iter()
            .take(64)
            .enumerate()
            .fold(0, |bits, (index, span)| bits | u64::from(!span.trimmed.is_empty()) << index)
    }

    /// The width without blank cells at the end.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&index| !self.cell(index).text.is_empty()).map_or(0, |last| last + 1)
    }

    /// Trimmed. An absent cell is blank.
    #[inline]
    pub fn cell(&self, index: usize) -> Cell<'_> {
        let blank = Cell { text: "", kind: CellKind::Text };
        self.spans.get(index).map_or(blank, |span| Cell { text: &self.text[span.trimmed.clone()], kind: span.kind })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index).text)
    }

    /// Those that have room for a card number, with their places.
    #[inline]
    pub fn long_cells(&self) -> impl Iterator<Item = (usize, &str)> {
        let long = self.spans.iter().enumerate().filter(|(_, span)| span.trimmed.len() >= FEWEST_DIGITS);
        long.map(|(place, span)| (place, &self.text[span.trimmed.clone()]))
    }

    pub fn untrimmed_texts(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().map(|span| &self.text[span.whole.clone()])
    }

    /// DOS ends a file with Ctrl-Z.
    fn is_blank(&self) -> bool {
        self.texts().all(|text| matches!(text, "" | "\u{1a}"))
    }

    /// False for a blank one.
    pub fn is_worth_reading(&self) -> Result<bool, Problem> {
        let message = if memchr::memchr(0, self.text.as_bytes()).is_some() {
            "It holds a NUL character, which text cannot. If the file is UTF-16, set `encoding = \"utf-16le\"` under \
             [file]; otherwise it is damaged or not a table, so export it again."
                .to_owned()
        } else if self.width() > limits::get().columns && self.filled_width() > limits::get().columns {
            format!(
                "It has more than {} cells. Check the file's line breaks, or export fewer columns.",
                limits::get().columns
            )
        } else {
            return Ok(!self.is_blank());
        };
        Err(Problem::unreadable(message).at_line(self.line))
    }
}

pub(in crate::read) type Visit<'a> = &'a mut dyn FnMut(&Record) -> Result<(), Halt>;
