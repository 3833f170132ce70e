//! Lines of fixed width. A record's cells are the spans that the feed names.

use std::path::Path;

use super::lines;
use crate::feed::{CellRef, FileSettings};
use crate::read::cut::record::{CellKind, Record, Visit};
use crate::read::problem::{Halt, Problem};

/// A lone line that is longer than this, and than two records, is records without line breaks.
const LONE_LINE_CHARS: usize = 512;

pub(super) fn for_each(path: &Path, settings: &FileSettings, visit: Visit<'_>) -> Result<(), Halt> {
    let span = |cell: &CellRef| if let CellRef::Span(first, last) = *cell { (first - 1, last) } else { (0, 0) };
    let (spans, mut record): (Vec<(usize, usize)>, _) = (settings.cells.iter().map(span).collect(), Record::default());
    settings.cells.iter().for_each(|cell| record.push(&cell.to_string(), CellKind::Text));
    visit(&record)?;
    let mut starts = Vec::new();
    let mut line_count = 0;
    let mut length = 0;
    lines::for_each(path, settings.encoding, |line, text| {
        starts.clear();
        starts.extend(text.char_indices().map(|(start, _)| start));
        (line_count, length) = (line_count + 1, starts.len());
        let byte = |character: usize| starts.get(character).copied().unwrap_or(text.len());
        record.start(line);
        for &(start, end) in &spans {
            let cell = &text[byte(start)..byte(end)];
            // Editors trim the blanks after a figure that stands to the left, but never one that stands to the right.
            let is_padded =
                matches!(cell.trim_start_matches(['+', '-']).as_bytes(), [b' ', ..] | [b'0', b'0'..=b'9', ..] | [b'0']);
            record.push(cell, if end > length && is_padded { CellKind::CutShort } else { CellKind::Text });
        }
        visit(&record)
    })?;
    if line_count == 1 && length > LONE_LINE_CHARS && spans.iter().all(|(_, end)| end.saturating_mul(2) <= length) {
        return Err(
            Problem::unreadable("It is one long line. Ask for the file with a line break after each record.").into()
        );
    }
    Ok(())
}
