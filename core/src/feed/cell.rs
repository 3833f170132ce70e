//! How a feed points at a cell, and at a row.

use std::fmt;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::{canonical_text, limits, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Written")]
pub enum CellRef {
    /// Counted from 0; the feed file counts from 1.
    Position(usize),
    /// Alternatives, of which the first that the file has is used.
    Headers(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a header, a list of headers, or a position from 1")]
enum Written {
    Position(usize),
    Header(String),
    Headers(Vec<String>),
}

impl TryFrom<Written> for CellRef {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let headers = match written {
            Written::Position(position @ 1..=limits::FEED_COLUMNS) => return Ok(Self::Position(position - 1)),
            Written::Position(_) => return Err(format!("a position runs from 1 to {}", limits::FEED_COLUMNS)),
            Written::Header(header) => vec![header],
            Written::Headers(headers) => headers,
        };
        if headers.is_empty() || headers.iter().any(|header| header_key(header).is_empty()) {
            return Err("a header cannot be blank; give the column's position instead".to_owned());
        }
        Ok(Self::Headers(headers))
    }
}

impl fmt::Display for CellRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(index) => write!(formatter, "position {}", index + 1),
            Self::Headers(headers) => {
                formatter.write_str(&headers.iter().map(|header| quoted(header)).collect::<Vec<_>>().join(" or "))
            }
        }
    }
}

/// Headers match without regard to case, spaces, `_` or `-`.
pub fn header_key(header: &str) -> String {
    let is_ignored = |character: char| character.is_whitespace() || matches!(character, '_' | '-' | '\u{feff}');
    header.nfkc().collect::<String>().to_lowercase().replace(is_ignored, "")
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowTest {
    pub from: CellRef,
    #[serde(deserialize_with = "texts")]
    is: Vec<String>,
}

fn texts<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let texts = Vec::<String>::deserialize(deserializer)?;
    if texts.is_empty() {
        return Err(serde::de::Error::custom("`is` needs at least one text; [\"\"] matches a blank cell"));
    }
    Ok(texts.iter().map(|text| canonical_text(text).to_lowercase()).collect())
}

impl RowTest {
    /// Case is ignored: a `dr` that slipped past a test for `DR` would flip a sign unseen.
    pub fn matches(&self, cell: &str) -> bool {
        let cell = canonical_text(cell);
        if cell.is_ascii() {
            self.is.iter().any(|text| text.eq_ignore_ascii_case(&cell))
        } else {
            self.is.contains(&cell.to_lowercase())
        }
    }
}

impl fmt::Display for RowTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<String> = self.is.iter().map(|text| quoted(text)).collect();
        write!(formatter, "{} is {}", self.from, texts.join(" or "))
    }
}
