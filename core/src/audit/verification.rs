//! What a check of the whole database covered, and what it found.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::walk::Checkpoint;
use crate::LoadId;

/// Which loads to check. The chain, and all else that the trail tells, is always checked whole.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extent {
    pub feed: Option<String>,
    pub from: Option<NaiveDate>,
    /// Included.
    pub to: Option<NaiveDate>,
}

impl Extent {
    pub fn is_whole(&self) -> bool {
        self.feed.is_none() && self.from.is_none() && self.to.is_none()
    }

    pub fn holds(&self, feed: &str, date: NaiveDate) -> bool {
        self.feed.as_ref().is_none_or(|only| only == feed)
            && self.from.is_none_or(|from| from <= date)
            && self.to.is_none_or(|to| date <= to)
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let feed = self.feed.as_ref().map(|feed| format!(" of {feed}"));
        let from = self.from.map(|from| format!(" from {from}"));
        let to = self.to.map(|to| format!(" through {to}"));
        write!(formatter, "all loads{}", [feed, from, to].into_iter().flatten().collect::<String>())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub load_id: Option<LoadId>,
    pub message: String,
}

impl Finding {
    pub fn general(message: impl ToString) -> Self {
        Self { load_id: None, message: message.to_string() }
    }

    pub fn of_load(load: LoadId, complaint: impl std::fmt::Display) -> Self {
        Self { load_id: Some(load), message: format!("Load {load}: {complaint}") }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verification {
    pub ok: bool,
    pub scope: Extent,
    /// The last event that was checked.
    pub checkpoint: Checkpoint,
    pub loads: u64,
    pub rows: u64,
    /// Each erasure that has taken files of these loads, in a sentence.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub erasures: Vec<String>,
    pub finding_count: usize,
    /// In the trail, the first hundred.
    pub findings: Vec<Finding>,
}
