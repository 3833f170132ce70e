//! A Delta Lake log: its actions, the table that they add up to, and the commit that brings it up to date.
//!
//! Every field is required and every map is empty, which the checkpoint's writer relies on.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{ColumnType, Digest};

/// How long a version stays readable after the next. It is what Delta's readers assume.
pub const RETENTION: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    CommitInfo { timestamp: i64, operation: String, engine_info: String },
    Protocol { min_reader_version: i32, min_writer_version: i32 },
    MetaData(Metadata),
    Add(Add),
    Remove { path: String, deletion_timestamp: i64, data_change: bool },
}

/// The lowest, so that every reader has it.
const PROTOCOL: Action = Action::Protocol { min_reader_version: 1, min_writer_version: 2 };

type NoEntries = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub id: String,
    format: Format,
    schema_string: String,
    partition_columns: Vec<String>,
    configuration: NoEntries,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Format {
    provider: String,
    options: NoEntries,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Add {
    pub path: String,
    partition_values: NoEntries,
    pub size: i64,
    modification_time: i64,
    data_change: bool,
    /// JSON. Readers pass a file over by it.
    pub stats: String,
}

impl Metadata {
    /// `owner` tells this table from every other.
    pub fn new(owner: &str, columns: &[(String, ColumnType)], scale: u8) -> Self {
        let field = |(name, kind): &(String, ColumnType)| {
            let kind = match kind {
                ColumnType::Text => "string".to_owned(),
                ColumnType::Decimal => format!("decimal(38,{scale})"),
                ColumnType::Integer => "long".to_owned(),
                ColumnType::Date => "date".to_owned(),
                // One without a zone would shut out older readers.
                ColumnType::Timestamp => "timestamp".to_owned(),
            };
            json!({"name": name, "type": kind, "nullable": true, "metadata": {}})
        };
        let hash = Digest::of(owner).to_string();
        Self {
            id: [0..8, 8..12, 12..16, 16..20, 20..32].map(|digits| &hash[digits]).join("-"),
            format: Format { provider: "parquet".to_owned(), options: NoEntries::new() },
            schema_string: json!({"type": "struct", "fields": columns.iter().map(field).collect_vec()}).to_string(),
            partition_columns: Vec::new(),
            configuration: NoEntries::new(),
        }
    }
}

impl Add {
    pub fn new(path: String, size: i64, stats: String, now: DateTime<Utc>) -> Self {
        let modification_time = now.timestamp_millis();
        Self { path, partition_values: NoEntries::new(), size, modification_time, data_change: true, stats }
    }
}

/// What a log's actions add up to.
#[derive(Debug, Default, PartialEq)]
pub struct Table {
    pub metadata: Option<Metadata>,
    /// By path.
    pub files: BTreeMap<String, Add>,
    /// By path: when it left the table, in milliseconds.
    removed: BTreeMap<String, i64>,
}

impl Table {
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::CommitInfo { .. } | Action::Protocol { .. } => {}
            Action::MetaData(metadata) => self.metadata = Some(metadata),
            Action::Add(file) => {
                self.removed.remove(&file.path);
                self.files.insert(file.path.clone(), file);
            }
            Action::Remove { path, deletion_timestamp, .. } => {
                self.files.remove(&path);
                self.removed.insert(path, deletion_timestamp);
            }
        }
    }

    /// Empty if nothing changes. A file that is `present` and was never named is removed too, so that it expires.
    pub fn commit<'a>(
        &'a self,
        metadata: Metadata,
        added: Vec<Add>,
        (present, is_wanted): (impl Iterator<Item = &'a String>, impl Fn(&str) -> bool),
        now: DateTime<Utc>,
    ) -> Vec<Action> {
        let timestamp = now.timestamp_millis();
        let strays = present.filter(|path| !self.files.contains_key(*path) && !self.removed.contains_key(*path));
        let removal = |path: &String| Action::Remove {
            path: path.clone(),
            deletion_timestamp: timestamp,
            data_change: self.files.contains_key(path),
        };
        let mut actions = Vec::from_iter(self.metadata.is_none().then_some(PROTOCOL));
        actions.extend((self.metadata.as_ref() != Some(&metadata)).then_some(Action::MetaData(metadata)));
        actions.extend(self.files.keys().chain(strays).filter(|path| !is_wanted(path)).map(removal));
        actions.extend(added.into_iter().map(Action::Add));
        if !actions.is_empty() {
            let (operation, engine_info) = ("WRITE".to_owned(), "Loadgate".to_owned());
            actions.insert(0, Action::CommitInfo { timestamp, operation, engine_info });
        }
        actions
    }

    /// Forgets the files that no recent version names, and returns their paths.
    pub fn expire(&mut self, now: DateTime<Utc>) -> Vec<String> {
        let oldest = (now - RETENTION).timestamp_millis();
        self.removed.extract_if(.., |_, at| *at < oldest).map(|(path, _)| path).collect()
    }

    /// Actions that add up to this table.
    pub fn checkpoint(&self) -> Vec<Action> {
        let removal = |(path, at): (&String, &i64)| Action::Remove {
            path: path.clone(),
            deletion_timestamp: *at,
            data_change: false,
        };
        let head = [PROTOCOL].into_iter().chain(self.metadata.clone().map(Action::MetaData));
        head.chain(self.files.values().cloned().map(Action::Add)).chain(self.removed.iter().map(removal)).collect()
    }
}
