//! Parts of one arrival that hold the same rows: a retry packed with its original, or exports that overlap.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use crate::decide::fingerprint::RowHash;
use crate::read::cut::container::Parts;
use crate::read::problem::Problem;
use crate::{counted, quoted};

pub(in crate::read) struct PartContents<'a> {
    parts: &'a Parts,
    /// For each of several parts, the start of each row's hash.
    rows: Vec<Vec<u64>>,
}

impl<'a> PartContents<'a> {
    pub fn new(parts: &'a Parts) -> Self {
        Self { parts, rows: vec![Vec::new(); parts.all.len()] }
    }

    pub fn add(&mut self, part: usize, row_hash: &RowHash) {
        if self.rows.len() > 1 {
            self.rows[part].push(u64::from_le_bytes(row_hash.as_chunks().0[0]));
        }
    }

    /// A problem for each whole copy. Some shared rows may be real lines that are alike, and are only a notice.
    pub fn compare(&mut self) -> (Vec<Problem>, Option<String>) {
        self.rows.iter_mut().for_each(|rows| rows.sort_unstable());
        (self.copies().collect(), self.largest_overlap())
    }

    fn copies(&self) -> impl Iterator<Item = Problem> {
        let mut seen = HashMap::new();
        self.rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()).filter_map(move |(part, rows)| {
            let twin = self.name(seen.insert(rows, part)?);
            let message = format!("It has the same rows as the part {twin}, and they would count twice. Remove one.");
            Some(Problem::unreadable(message).in_part(self.parts.all[part].name.as_deref()))
        })
    }

    fn largest_overlap(&self) -> Option<String> {
        let of_parts = self.rows.iter().enumerate().map(|(part, rows)| rows.iter().dedup().map(move |row| (row, part)));
        let mut shared: BTreeMap<(usize, usize), u64> = BTreeMap::new();
        for ((_, one), (_, other)) in of_parts.kmerge().tuple_windows().filter(|((one, _), (other, _))| one == other) {
            *shared.entry((one, other)).or_default() += 1;
        }
        let ((one, other), rows) = shared.into_iter().max_by_key(|(_, rows)| *rows)?;
        Some(format!(
            "The parts {} and {} have {} in common, taken from both. If they are exports that overlap, send the file \
             again without the overlap.",
            self.name(one),
            self.name(other),
            counted(rows, "distinct row")
        ))
    }

    fn name(&self, part: usize) -> String {
        quoted(self.parts.all[part].name.as_deref().unwrap_or_default())
    }
}
