//! `REPEATED_ROWS`: an export has been appended to itself.

use super::candidate::{Candidate, Raised};
use crate::counted;
use crate::decide::fingerprint::Repetition;

pub const TITLE: &str = "Every row is repeated";
/// One or two payments may well be made twice.
const FEWEST_DISTINCT_ROWS: u64 = 3;

#[derive(Default)]
pub struct Facts {
    /// It has the rows that count twice over, and with the file's other slots that are so, they are enough to tell.
    pub doubles_what_counts: bool,
}

/// For each slot of a file that overlaps others, and how many distinct rows it has twice over if it has all so.
pub fn doubled(slots: &[Option<u64>]) -> Vec<bool> {
    let in_all = slots.iter().copied().sum::<Option<u64>>().max(slots.iter().copied().max().flatten());
    slots.iter().map(|own| own.is_some() && in_all >= Some(FEWEST_DISTINCT_ROWS)).collect()
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    if facts.doubles_what_counts {
        return Some((
            None,
            "It holds the same rows twice over, as if an export had been appended to itself.".to_owned(),
        ));
    }
    let Repetition { distinct_rows, times_over } = load.repetition;
    (distinct_rows >= FEWEST_DISTINCT_ROWS && times_over > 1).then(|| {
        let rows = counted(load.row_count / times_over, "row");
        let cause = "as if an export had been appended to itself";
        (None, format!("The same {rows} stand in it {times_over} times over, {cause}."))
    })
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    #[test]
    fn it_takes_three_rows_that_all_repeat() {
        for (distinct_rows, times_over, words) in
            [(3, 2, Some("3 rows stand in it 2 times")), (2, 3, None), (5, 1, None)]
        {
            let repetition = Repetition { distinct_rows, times_over };
            assert_says(raise(&Candidate { repetition, ..load("") }, &Facts::default()), words);
        }
    }
}
