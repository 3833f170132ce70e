//! One row of a file, cut into cells but not yet understood.

use super::problem::Problem;
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CellKind {
    Text,
    /// Text that was written with escapes, so it cannot be a null marker.
    Escaped,
    /// A workbook's number, with a decimal point whatever the feed's `decimal_mark`.
    Number,
    /// A workbook's number that is too long for it to have kept every digit.
    RoundedNumber,
    /// A workbook's date, in ISO form whatever the column's `format`.
    Date,
    /// A workbook's `#REF!` and the like.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub kind: CellKind,
}

impl<'a> Cell<'a> {
    pub fn text(text: &'a str) -> Self {
        Self { text: text.trim(), kind: CellKind::Text }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    pub line: u64,
    /// A quoted cell has text after its closing quote.
    pub stray_quote: bool,
    /// A cell holds a line break.
    pub multiline: bool,
    /// The file ends here without a line break.
    pub unterminated: bool,
    text: String,
    ends: Vec<(usize, CellKind)>,
}

impl Record {
    pub fn start(&mut self, line: u64) {
        self.text.clear();
        self.ends.clear();
        (self.line, self.stray_quote, self.multiline, self.unterminated) = (line, false, false, false);
    }

    pub fn push(&mut self, text: &str, kind: CellKind) {
        self.text.push_str(text);
        self.ends.push((self.text.len(), kind));
    }

    /// All cells at once: their text back to back, and where each ends.
    pub fn set_cells(&mut self, text: &str, ends: &[usize]) {
        self.text.push_str(text);
        self.ends.extend(ends.iter().map(|&end| (end, CellKind::Text)));
    }

    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// The width without blank cells at the end.
    pub fn filled_width(&self) -> usize {
        (0..self.width()).rfind(|&index| !self.cell(index).text.is_empty()).map_or(0, |last| last + 1)
    }

    /// Trimmed. An absent cell is blank.
    pub fn cell(&self, index: usize) -> Cell<'_> {
        let Some(&(end, kind)) = self.ends.get(index) else {
            return Cell::text("");
        };
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous].0);
        Cell { text: self.text[start..end].trim(), kind }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index).text)
    }

    pub fn untrimmed_texts(&self) -> impl Iterator<Item = &str> {
        let ends = self.ends.iter().map(|(end, _)| *end);
        [0].into_iter().chain(ends.clone()).zip(ends).map(|(start, end)| &self.text[start..end])
    }

    /// DOS ends a file with Ctrl-Z.
    pub fn is_blank(&self) -> bool {
        matches!(self.text.trim_start(), "" | "\u{1a}")
    }

    pub fn check(&self) -> Result<(), Problem> {
        let message = if memchr::memchr(0, self.text.as_bytes()).is_some() {
            "It holds a NUL character, which text cannot. If the file is UTF-16, set `encoding = \"utf-16le\"` \
             under [file]; otherwise it is damaged or not a table, so export it again."
                .to_owned()
        } else if self.width() > limits::COLUMNS && self.filled_width() > limits::COLUMNS {
            format!(
                "It has more than {} cells. Check the file's line breaks, or export fewer columns.",
                limits::COLUMNS
            )
        } else {
            return Ok(());
        };
        Err(Problem::unreadable(message).at_line(self.line))
    }
}
