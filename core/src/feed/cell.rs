//! How a feed points at a cell, and at a row.

use std::fmt;

use serde::{Deserialize, Deserializer};
use unicode_normalization::UnicodeNormalization;

use crate::{canonical_text, limits, quoted};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Written")]
pub enum CellRef {
    /// Counted from 0; the feed file counts from 1.
    Position(usize),
    /// Alternatives, of which the first that the file has is used.
    Headers(Vec<String>),
    /// Of a line of fixed width: characters from 1, both ends included.
    Span(usize, usize),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a header, a list of headers, a position from 1, or two for `at`")]
enum Written {
    Span([usize; 2]),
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
            Written::Span([first, last]) if (1..=last).contains(&first) => return Ok(Self::Span(first, last)),
            Written::Span(_) => {
                return Err("`at` takes a first and a last character, counted from 1, such as [11, 22]".to_owned());
            }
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
            Self::Span(first, last) => write!(formatter, "characters {first} to {last}"),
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
    #[serde(alias = "at")]
    pub from: CellRef,
    #[serde(default, deserialize_with = "texts")]
    is: Vec<String>,
    #[serde(default, deserialize_with = "texts")]
    contains: Vec<String>,
    /// Like `contains`, but not as a part of a longer word.
    #[serde(default, deserialize_with = "texts")]
    words: Vec<String>,
    #[serde(default, deserialize_with = "texts")]
    lacks: Vec<String>,
    /// For `sign`: all else that the cell may say.
    #[serde(default, deserialize_with = "other_texts")]
    otherwise: Option<Vec<String>>,
    /// A further test that the row must pass.
    pub and: Option<Box<RowTest>>,
}

fn texts<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let texts = Vec::<String>::deserialize(deserializer)?;
    if texts.is_empty() {
        return Err(serde::de::Error::custom("the list needs at least one text; `is = [\"\"]` matches a blank cell"));
    }
    Ok(texts.iter().map(|text| canonical_text(text).to_lowercase()).collect())
}

fn other_texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    Ok(Some(Vec::<String>::deserialize(deserializer)?.iter().map(|text| canonical_text(text).to_lowercase()).collect()))
}

impl RowTest {
    /// Of its own cell. Case is ignored: a `dr` that slipped past a test for `DR` would flip a sign unseen.
    pub fn matches(&self, cell: &str) -> bool {
        let cell = canonical_text(cell);
        is_among(&self.is, &cell)
            || self.parts().next().is_some() && {
                let cell = cell.to_lowercase();
                self.contains.iter().any(|part| cell.contains(part))
                    || self.words.iter().any(|words| has_words(&cell, words))
                    || self.lacks.iter().any(|part| !cell.contains(part))
            }
    }

    fn parts(&self) -> impl Iterator<Item = &String> {
        self.contains.iter().chain(&self.words).chain(&self.lacks)
    }

    /// All that it looks for, in lower case.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.is.iter().chain(self.parts())
    }

    /// Whether the feed says what this text means.
    pub fn names(&self, cell: &str) -> bool {
        self.matches(cell) || self.otherwise.as_ref().is_some_and(|texts| is_among(texts, &canonical_text(cell)))
    }

    pub fn allows(&self, cell: &str) -> bool {
        self.otherwise.is_none() || self.names(cell)
    }

    /// Itself, and those joined to it by `and`.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |test| test.and.as_deref())
    }

    pub(super) fn check(&self, is_sign: bool) -> Result<(), &'static str> {
        let mistake = self.chain().enumerate().find_map(|(depth, test)| match test {
            _ if test.is.is_empty() && test.parts().next().is_none() && test.otherwise.is_none() => {
                Some("a row test needs `is`, `contains`, `words` or `lacks`")
            }
            _ if test.parts().any(String::is_empty) => {
                Some("`contains`, `words` and `lacks` need some text; for a blank cell, use `is`")
            }
            _ if test.otherwise.is_some() && (!is_sign || depth > 0) => Some("`otherwise` is only for `sign`"),
            _ if test.otherwise.iter().flatten().any(|text| test.matches(text)) => {
                Some("`otherwise` has a text that `sign` negates")
            }
            _ => None,
        });
        mistake.map_or(Ok(()), Err)
    }
}

pub(crate) fn has_words(text: &str, words: &str) -> bool {
    let stands_alone = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphabetic) && !text[at + words.len()..].starts_with(char::is_alphabetic)
    };
    text.match_indices(words).any(stands_alone)
}

fn is_among(texts: &[String], cell: &str) -> bool {
    if cell.is_ascii() {
        texts.iter().any(|text| text.eq_ignore_ascii_case(cell))
    } else {
        texts.contains(&cell.to_lowercase())
    }
}

impl fmt::Display for RowTest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let said = |verb: &str, texts: &[String]| {
            texts.iter().map(|text| format!("{verb} {}", quoted(text))).collect::<Vec<_>>()
        };
        let tests = [
            said("is", &self.is),
            said("contains", &self.contains),
            said("says", &self.words),
            said("lacks", &self.lacks),
        ];
        let tests = tests.concat().join(" or ").replace(" or is ", " or ");
        write!(formatter, "{} {tests}", self.from)?;
        self.and.iter().try_for_each(|further| write!(formatter, " and {further}"))
    }
}

impl CellRef {
    pub fn is(&self, header: &str) -> bool {
        let Self::Headers(headers) = self else { return false };
        headers.first().is_some_and(|first| header_key(first) == header_key(header))
    }
}
