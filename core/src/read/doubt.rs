//! A sign that a file's total may be wrong, though the file can be read.

use serde::{Deserialize, Serialize};

use crate::feed::DoubtKind;
use crate::sensitive::cards::masked;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Doubt {
    pub kind: DoubtKind,
    /// The file within a zip.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    pub line: Option<u64>,
    pub message: String,
    /// The setting that would read the file otherwise.
    pub otherwise: String,
    /// The rows that it is about. Without any, it is about the whole file.
    #[serde(skip)]
    pub places: Vec<Place>,
    /// What its approval teaches the feed. Once all of that is known, it is only a notice.
    #[serde(skip)]
    pub precedents: Vec<String>,
}

/// A data row's slot, by its key, and its part and line.
pub type Place = (String, usize, u64);

impl Doubt {
    pub fn new(kind: DoubtKind, line: u64, message: String, otherwise: &str) -> Self {
        let (part, places, precedents) = Default::default();
        let message = masked(&message).into_owned();
        Self { kind, part, line: Some(line), message, otherwise: otherwise.to_owned(), places, precedents }
    }

    pub fn in_part(self, part: Option<&str>) -> Self {
        let message = part.map(|name| format!("In {}: ", crate::quoted(name))).unwrap_or_default() + &self.message;
        Self { part: part.map(str::to_owned), message, ..self }
    }

    /// Precedents are stored, so their form is fixed.
    pub fn setting_precedents(self, precedents: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        Self {
            precedents: precedents.into_iter().map(|precedent| format!("{} {precedent}", self.kind)).collect(),
            ..self
        }
    }
}
