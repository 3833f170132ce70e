//! Something that is wrong right now.

use super::AlertKind;

pub(super) struct Cause {
    pub kind: AlertKind,
    pub feed: String,
    pub variant: String,
    pub count: i64,
    pub title: String,
    pub detail: String,
    pub subjects: Vec<String>,
}

impl Cause {
    pub fn new(kind: AlertKind, feed: String, subjects: Vec<String>, title: String, detail: String) -> Self {
        Self { kind, feed, variant: String::new(), count: subjects.len() as i64, title, detail, subjects }
    }
}
