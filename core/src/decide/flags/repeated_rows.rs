//! `REPEATED_ROWS`: an export has been appended to itself.

use super::candidate::{Candidate, Raised};
use crate::counted;
use crate::decide::fingerprint::Repetition;

pub const TITLE: &str = "Every row is repeated";
/// One or two payments may well be made twice.
const FEWEST_DISTINCT_ROWS: u64 = 3;

pub type Facts = ();

pub fn raise(load: &Candidate<'_>, _: &Facts) -> Raised {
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
            assert_says(raise(&Candidate { repetition, ..load("") }, &()), words);
        }
    }
}
