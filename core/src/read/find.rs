//! Whether a file holds a text anywhere: in a column that no feed reads, a title, or another sheet.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use itertools::Itertools;

use super::checks::cards::any_sheet;
use super::cut::container::Parts;
use super::cut::table::Table;
use super::formats::Format;
use super::problem::{Halt, ReadError};
use crate::canonical_text;
use crate::feed::FileSettings;

const WINDOW_BYTES: u64 = 1024 * 1024;
/// More than any text that is looked for. It is even, for UTF-16.
const OVERLAP_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found,
    NotThere,
    /// Not in its plain bytes, and it cannot be unpacked.
    Unreadable,
}

pub fn find(settings: &FileSettings, path: &Path, filename: &str, is_in: &dyn Fn(&str) -> bool) -> io::Result<Outcome> {
    let parts = match Parts::open_under(settings, path, filename) {
        Ok(parts) => parts,
        Err(ReadError::Io(error)) => return Err(error),
        Err(ReadError::Refused(_)) if in_bytes(settings, path, is_in)? => return Ok(Outcome::Found),
        Err(ReadError::Refused(_)) => return Ok(Outcome::Unreadable),
    };
    let settings = FileSettings { format: settings.format.filter(|_| is_text(&parts)), ..any_sheet(settings) };
    for part in &parts.all {
        if part.name.as_deref().is_some_and(is_in) || in_bytes(&settings, &part.path, is_in)? {
            return Ok(Outcome::Found);
        }
        // These pack their cells, or write them with escapes.
        let hides_cells = settings.format.is_some() || !matches!(part.format, Format::Text(_));
        let mut is_found = false;
        for table in Table::candidates(part, &settings).unwrap_or_default().iter().filter(|_| hides_cells) {
            Halt::is_clean(table.for_each(&mut |record| {
                is_found = is_found || record.texts().any(|cell| is_in(&canonical_text(cell)));
                if is_found { Err(Halt::SeenEnough) } else { Ok(()) }
            }))?;
        }
        if is_found {
            return Ok(Outcome::Found);
        }
    }
    Ok(Outcome::NotThere)
}

fn is_text(parts: &Parts) -> bool {
    parts.all.iter().all(|part| matches!(part.format, Format::Text(_)))
}

/// In the usual encodings too, since a file may have been refused for its own.
fn in_bytes(settings: &FileSettings, path: &Path, is_in: &dyn Fn(&str) -> bool) -> io::Result<bool> {
    use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
    let mut file = File::open(path)?;
    let mut window = Vec::new();
    while file.by_ref().take(WINDOW_BYTES).read_to_end(&mut window)? > 0 {
        let is_plain = window.is_ascii() && !window.contains(&0);
        let encodings = [UTF_8, settings.encoding, WINDOWS_1252, UTF_16LE, UTF_16BE].into_iter().unique();
        let mut texts = encodings
            .take(if is_plain { 1 } else { usize::MAX })
            .map(|encoding| encoding.decode_without_bom_handling(&window).0);
        if texts.any(|text| is_in(&canonical_text(&text))) {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(OVERLAP_BYTES));
    }
    Ok(false)
}
