//! Finds batches in a row's text, as whole words.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Payout;

pub(super) struct Batches {
    /// For each tie: its batches with their groups, and the lengths that they have.
    known: Vec<(HashMap<String, usize>, BTreeSet<usize>)>,
    /// The payouts that have one batch.
    pub groups: Vec<Vec<usize>>,
}

impl Batches {
    pub fn of(ties: usize, payouts: &[(usize, Payout)]) -> Self {
        let mut all = Self { known: vec![Default::default(); ties], groups: Vec::new() };
        for (index, (tie, payout)) in payouts.iter().enumerate() {
            let Some(batch) = payout.batch.as_deref().map(str::to_uppercase).filter(|batch| !batch.is_empty()) else {
                continue;
            };
            let (groups, lengths) = &mut all.known[*tie];
            lengths.insert(batch.len());
            let group = *groups.entry(batch).or_insert(all.groups.len());
            all.groups.resize_with(all.groups.len().max(group + 1), Vec::new);
            all.groups[group].push(index);
        }
        all
    }

    /// Where `PO-12-1` is a batch, that text does not name `PO-12` too.
    pub fn find(&self, tie: usize, text: &str, found: &mut Vec<usize>) {
        let (groups, lengths) = &self.known[tie];
        let text = text.to_uppercase();
        let is_edge = |at: usize| {
            text.split_at_checked(at).is_some_and(|(before, after)| {
                !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
            })
        };
        let mut start = 0;
        while start < text.len() {
            let ends = lengths.iter().rev().map(|length| start + length).filter(|end| is_edge(*end));
            let longest = is_edge(start)
                .then_some(ends)
                .and_then(|mut ends| ends.find_map(|end| Some((end, *groups.get(&text[start..end])?))));
            found.extend(longest.map(|(_, group)| group));
            start = longest.map_or(start + 1, |(end, _)| end);
        }
    }
}
