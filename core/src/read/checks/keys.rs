//! A load's keys: whether it has them, and whether one repeats.
//!
//! A map of millions of keys is slow and large, and few files repeat any. So a first pass keeps only a short hash
//! of each, and if two of those are equal, a second pass compares the keys that have such a hash.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::{FixedState, RandomState};

use crate::decide::fingerprint::{RowHash, RowHasher};
use crate::feed::RepeatedKeys;
use crate::read::problem::Problem;
use crate::read::row::Row;
use crate::{Column, Feed, Reason, Value, listed, quoted};

/// What is kept of one load's keys while its file is read.
#[derive(Default)]
pub(in crate::read) struct LoadKeys {
    short_hashes: Vec<u64>,
    /// Half of each suspect key's SHA-256, which is plenty, to its row's place in `row_hashes` and its line.
    seen: HashMap<[u8; 16], (u32, u32), RandomState>,
    /// With the key columns included.
    pub row_hashes: Vec<RowHash>,
    pub blank_rows: u64,
    pub has_keys: bool,
}

/// Short hashes that stand twice in a load.
pub(in crate::read) type Suspects = HashSet<u64, RandomState>;

impl LoadKeys {
    pub fn new_suspects(&mut self) -> impl Iterator<Item = u64> {
        self.short_hashes.sort_unstable();
        self.short_hashes.chunk_by(PartialEq::eq).filter(|run| run.len() > 1).map(|run| run[0])
    }
}

pub(in crate::read) enum KeyVerdict {
    New,
    Blank,
    Collapsed,
    Repeated(Problem),
}

pub(in crate::read) struct KeyReader<'f> {
    feed: &'f Feed,
    suspects: &'f Suspects,
    positions: Vec<usize>,
    key_hasher: RowHasher,
}

/// What a row is known by.
pub(in crate::read) struct Hashes {
    pub content: RowHash,
    /// With the key columns included, if the feed has any.
    pub whole: RowHash,
    short_key: u64,
}

/// Doubling would ask for 1 GiB at 17,000,000 rows.
#[inline]
pub(in crate::read) fn keep(hashes: &mut Vec<RowHash>, hash: RowHash) {
    if hashes.len() == hashes.capacity() {
        hashes.reserve_exact(hashes.len() / 4 + 16);
    }
    hashes.push(hash);
}

impl Hashes {
    pub fn under(feed: &Feed) -> impl FnMut(&[Value<'_>]) -> Self + Clone + Send + use<> {
        let mut content = RowHasher::content(feed);
        let mut keyed = feed
            .keys()
            .next()
            .map(|_| (RowHasher::content_and_keys(feed), RowHasher::over(&feed.columns, Column::is_key)));
        move |values| {
            let content = content.hash(values);
            let Some((whole, key)) = &mut keyed else { return Self { content, whole: content, short_key: 0 } };
            Self { content, whole: whole.hash(values), short_key: FixedState::default().hash_one(key.join(values)) }
        }
    }
}

impl<'f> KeyReader<'f> {
    /// `None` if the feed declares no key.
    pub fn new(feed: &'f Feed, suspects: &'f Suspects) -> Option<Self> {
        let positions: Vec<usize> = (0..feed.columns.len()).filter(|&index| feed.columns[index].is_key()).collect();
        let key_hasher = RowHasher::over(&feed.columns, Column::is_key);
        (!positions.is_empty()).then_some(Self { feed, suspects, positions, key_hasher })
    }

    pub fn column_names(&self) -> String {
        listed(self.feed.keys().map(|column| &column.name))
    }

    pub fn see(&mut self, load: &mut LoadKeys, row: &Row<'_>, hashes: &Hashes) -> KeyVerdict {
        let row_hash = hashes.whole;
        let short_hash = hashes.short_key;
        let blanks = self.positions.iter().filter(|&&index| row.values[index] == Value::Null).count();
        load.has_keys |= blanks < self.positions.len();
        if blanks > 0 {
            load.blank_rows += 1;
            keep(&mut load.row_hashes, row_hash);
            return KeyVerdict::Blank;
        }

        if !self.suspects.contains(&short_hash) {
            load.short_hashes.push(short_hash);
            keep(&mut load.row_hashes, row_hash);
            return KeyVerdict::New;
        }
        let mut key = [0; 16];
        key.copy_from_slice(&self.key_hasher.hash(row.values)[..16]);
        let (first_index, first_line) = match load.seen.entry(key) {
            Entry::Occupied(first) => *first.get(),
            Entry::Vacant(vacant) => {
                vacant.insert((load.row_hashes.len() as u32, row.line as u32));
                keep(&mut load.row_hashes, row_hash);
                return KeyVerdict::New;
            }
        };
        let way_out = match (load.row_hashes[first_index as usize] == row_hash, self.feed.delivery.repeated_keys) {
            (true, RepeatedKeys::Collapse) => return KeyVerdict::Collapsed,
            (true, RepeatedKeys::Quarantine) => {
                "with the same values. Remove the repeat, or set `repeated_keys = \"collapse\"` under [delivery]"
            }
            (false, _) => {
                "with other values. Correct the file, or give role = \"key\" to a column that tells the rows apart"
            }
        };
        let key = listed(self.positions.iter().map(|&index| quoted(&row.values[index].to_string())));
        let problem =
            Problem::new(Reason::KeyRepeated, format!("The key {key} also stands on line {first_line}, {way_out}."));
        KeyVerdict::Repeated(problem.at_line(row.line).in_column(&self.column_names()))
    }
}
