//! Two parts of one arrival that hold the same rows: a retry that was packed with its original.

use std::collections::HashMap;

use super::container::Parts;
use super::problem::Problem;
use crate::domain::fingerprint::RowHash;
use crate::domain::wording::quoted;

pub(super) struct PartContents<'a> {
    parts: &'a Parts,
    /// Each part's rows, and the sum of their hashes, which no order changes.
    sums: Vec<(u64, u128)>,
}

impl<'a> PartContents<'a> {
    pub fn new(parts: &'a Parts) -> Self {
        Self { parts, sums: vec![(0, 0); parts.all.len()] }
    }

    pub fn add(&mut self, part: usize, row: &RowHash) {
        let (rows, sum) = self.sums[part];
        self.sums[part] = (rows + 1, sum.wrapping_add(row.first_chunk().copied().map_or(0, u128::from_le_bytes)));
    }

    pub fn copies(&self) -> impl Iterator<Item = Problem> {
        let mut seen = HashMap::new();
        self.sums.iter().zip(&self.parts.all).filter(|((rows, _), _)| *rows > 0).filter_map(move |(sum, part)| {
            let twin = quoted(seen.insert(sum, part)?.name.as_deref().unwrap_or_default());
            let message = format!("It has the same rows as the part {twin}, and they would count twice. Remove one.");
            Some(Problem::unreadable(message).in_part(part.name.as_deref()))
        })
    }
}
