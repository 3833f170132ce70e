//! What a source holds, whatever its kind.

use chrono::{DateTime, Utc};
use loadgate_core::on_one_line;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Its path within the source.
    pub name: String,
    pub size: u64,
    pub modified: DateTime<Utc>,
    /// Whatever else changes when it is written again.
    pub tag: Option<String>,
    pub is_size_unknown: bool,
    /// The listing cannot tell it from another file of its name, so only its content can.
    pub is_vague: bool,
    /// In a bucket, for a version that a later one has replaced.
    pub old_version: Option<String>,
    /// For a file that the source has handed out and no longer lists: the download that was kept of it.
    pub download: Option<i64>,
}

impl Entry {
    pub fn is_empty(&self) -> bool {
        self.size == 0 && !self.is_size_unknown
    }
}

#[derive(Default)]
pub struct Listing {
    pub entries: Vec<Entry>,
    /// Entries that can never be taken.
    pub odd: Vec<LeftFile>,
    /// Why files may be missing from it.
    pub fault: Option<anyhow::Error>,
    /// Tells the source from a copy of it.
    pub place: String,
}

impl Listing {
    pub fn leave(&mut self, name: &str, reason: &str) {
        self.odd.push(LeftFile::new(name, reason));
    }
}

pub(super) const NOT_UTF8: &str = "Its name is not UTF-8. Rename it.";
pub(super) const NOT_A_FILE: &str = "It is not a plain file.";
pub(super) const TOO_DEEP: &str = "It lies too many folders deep.";

pub fn is_hidden(name: &str) -> bool {
    name.split('/').any(|segment| segment.starts_with(['.', '_', '~']))
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct LeftFile {
    pub name: String,
    pub reason: String,
}

impl LeftFile {
    pub fn new(name: &str, reason: &str) -> Self {
        Self { name: on_one_line(name), reason: on_one_line(reason) }
    }
}
