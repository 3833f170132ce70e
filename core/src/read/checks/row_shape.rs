//! Records whose cells do not line up with the header: merged, shifted or cut.

use std::collections::BTreeMap;

use crate::feed::{DoubtKind, Quoting};
use crate::read::cut::layout::Layout;
use crate::read::cut::quoting;
use crate::read::cut::record::Record;
use crate::read::doubt::Doubt;
use crate::read::problem::Problem;
use crate::read::values::cells::looks_like_data;
use crate::{Feed, counted, listed, quoted};

pub(in crate::read) struct RowShape<'a> {
    feed: &'a Feed,
    layout: &'a Layout,
    /// `None` for a worksheet.
    delimiter: Option<u8>,
    /// How many blank cells the first data row has past the header's end.
    overhang: Option<usize>,
    narrowest: usize,
    /// For each length of a data row: how many have it, and the first line.
    lengths: BTreeMap<usize, (u64, u64)>,
}

impl<'a> RowShape<'a> {
    pub fn new(feed: &'a Feed, layout: &'a Layout, delimiter: Option<u8>) -> Self {
        Self { feed, layout, delimiter, overhang: None, narrowest: layout.explained_width, lengths: BTreeMap::new() }
    }

    pub fn check_quotes(&self, record: &Record) -> Result<(), Problem> {
        if record.stray_quote && (record.multiline || record.line >= self.layout.header_line) {
            return Err(Problem::unreadable(
                "A quoted cell has text after its closing quote, so one of its quotes is stray. Remove it, or write a \
                 quote that is part of the text twice (\"\").",
            ));
        }
        let Some(delimiter) = self.delimiter.filter(|_| record.multiline && self.feed.file.quoting == Quoting::Double)
        else {
            return Ok(());
        };
        // Two stray quotes make valid CSV. Only the rows that they hide give them away.
        let hidden = quoting::unmerged(record, delimiter);
        let rows = hidden.iter().filter(|row| looks_like_data(self.feed, self.layout, row)).count();
        if rows > usize::from(record.line > self.layout.header_line) {
            return Err(Problem::unreadable(format!(
                "A quote opens here and closes on a later line, which would hide {} in one cell. Remove the stray \
                 quotes, or put the cells that hold them in quotes, with each written twice (\"\").",
                counted(rows, "row")
            )));
        }
        Ok(())
    }

    pub fn check_width(&mut self, record: &Record) -> Result<(), Problem> {
        let width = record.width();
        let explained = self.layout.explained_width;
        let surplus = (explained..width).map(|index| record.cell(index).text).find(|text| !text.is_empty());
        // A delimiter at the end of every row is a habit; at the end of one, a cell has moved.
        let overhang = width.saturating_sub(self.layout.width);
        let is_shifted = self.delimiter.is_some() && overhang > 0 && overhang != *self.overhang.get_or_insert(overhang);
        let was_shifted = self.delimiter.is_some() && overhang == 0 && *self.overhang.get_or_insert(0) > 0;
        if surplus.is_some() || is_shifted {
            let evidence = surplus.map_or_else(String::new, |text| format!(", so {} has no column", quoted(text)));
            return Err(Problem::unreadable(format!(
                "The row has {} instead of {explained}{evidence}. Most likely a value holds the delimiter: put it in \
                 quotes. Otherwise give the extra column a header.",
                counted(width, "cell")
            )));
        }
        if was_shifted {
            self.overhang = Some(0);
            return Err(Problem::unreadable(
                "The rows above have more cells than the header and than this one. Most likely a value in them holds \
                 the delimiter: put it in quotes.",
            ));
        }
        // Spreadsheets drop blank cells from the ends of rows, but a last row that is shorter than all others was cut.
        let is_cut = record.unterminated && width < self.narrowest;
        if is_cut || (self.layout.header_line == 0 && self.delimiter.is_some() && width < explained) {
            return Err(Problem::unreadable(format!(
                "The row has only {} instead of {explained}, so it may be cut short. Send the whole file again, or \
                 write the row's blank cells out.",
                counted(width, "cell")
            )));
        }
        self.narrowest = self.narrowest.min(width);
        self.lengths.entry(width.min(explained)).or_insert((0, record.line)).0 += 1;
        Ok(())
    }

    /// Short rows are most often harmless, but a cell that is lost in the middle of one looks just the same.
    pub fn doubt(&self) -> Option<Doubt> {
        let rarest = self.lengths.iter().min_by_key(|(_, (rows, _))| rows);
        let (_, (_, line)) = rarest.filter(|_| self.delimiter.is_some() && self.lengths.len() > 1)?;
        let lengths = listed(self.lengths.keys());
        let message = format!(
            "Rows differ in length ({lengths} cells), as on line {line}. A delimiter within a value may have moved a \
             figure."
        );
        let otherwise = "Ask for the file with its values in quotes. If rows may be short, set `trust = \
                         [\"uneven_rows\"]` under [file].";
        Some(Doubt::new(DoubtKind::UnevenRows, *line, message, otherwise).setting_precedents([lengths]))
    }

    pub fn data_in_heading(&self, record: &Record) -> Problem {
        Problem::unreadable(if record.line == self.layout.header_line {
            "This row reads as data, but would be taken as the header. Set `header = false` under [file].".to_owned()
        } else {
            format!(
                "This row reads as data, but stands above the header on line {}, where it would not count. Move the \
                 header to the top, or if this is a title, leave it out with a `skip` by position.",
                self.layout.header_line
            )
        })
    }

    pub fn header_again() -> Problem {
        Problem::unreadable(
            "The header stands here a second time, as if two files had been joined. Send them separately or as parts, \
             or if it is a page heading, leave it out with `skip` under [file].",
        )
    }
}
