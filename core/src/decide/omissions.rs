//! Rows that people have left out of a slot are taken out of its later files first.

use std::collections::HashMap;

use super::fingerprint::RowHash;
use crate::read::At;

/// How often a row was allowed to count, and how often it was left out beyond that.
#[derive(Clone, Copy, Default)]
struct Times {
    kept: usize,
    left_out: usize,
}

/// A row's vendor and date, or batch, are in its hash, so one of these serves all slots.
#[derive(Default)]
pub struct Omissions(HashMap<RowHash, Times>);

impl Omissions {
    /// All rows of a load that lost lines, each with whether it was left out. Loads come in the order of that decision.
    pub fn add_load(&mut self, rows: impl IntoIterator<Item = (RowHash, bool)>) {
        let mut own = HashMap::<RowHash, Times>::new();
        for (hash, is_left_out) in rows {
            let times = own.entry(hash).or_default();
            *if is_left_out { &mut times.left_out } else { &mut times.kept } += 1;
        }
        for (hash, own) in own.into_iter().filter(|(_, own)| own.left_out > 0) {
            let all = self.0.entry(hash).or_default();
            *all = Times { kept: own.kept, left_out: all.left_out + own.left_out };
        }
    }

    /// Asked once for each row of a file. Of a row that stood twice and was left out once, the first stays.
    pub fn takes_out(&mut self, row: &RowHash) -> bool {
        match self.0.get_mut(row) {
            Some(Times { kept: kept @ 1.., .. }) => {
                *kept -= 1;
                false
            }
            Some(Times { left_out: left_out @ 1.., .. }) => {
                *left_out -= 1;
                true
            }
            _ => false,
        }
    }
}

pub fn notice(omitted: &[At]) -> Option<String> {
    let lines: Vec<u64> = omitted.iter().map(|(_, line)| *line).collect();
    (!lines.is_empty()).then(|| {
        format!(
            "Taken out first, since a reviewer has left the same rows out before: line {}. To undo that, have the \
             file read again.",
            crate::some_of(&lines)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_taken_out_as_often_as_it_was_left_out() {
        // A capital is a row that was left out, or that is taken out.
        let hash = |row: u8| [row.to_ascii_lowercase(); 32];
        for (loads, file) in [("aB", "aBc"), ("aB", "Bb"), ("aA", "a"), ("aA", "aAa"), ("aaA aA", "aAA"), ("ab", "ab")]
        {
            let mut omissions = Omissions::default();
            for load in loads.split(' ') {
                omissions.add_load(load.bytes().map(|row| (hash(row), row.is_ascii_uppercase())));
            }
            let taken: Vec<bool> = file.bytes().map(|row| omissions.takes_out(&hash(row))).collect();
            assert_eq!(taken, file.bytes().map(|row| row.is_ascii_uppercase()).collect::<Vec<_>>(), "{loads}: {file}");
        }
    }
}
