//! `PERIOD_CLOSED`: a late file would change a month that has been signed off.

use super::candidate::{Candidate, Raised};

pub const TITLE: &str = "Its period is closed";

#[derive(Default)]
pub struct Facts {
    pub has_closed_rows: bool,
    pub would_replace_closed_rows: bool,
}

pub fn raise(_: &Candidate<'_>, facts: &Facts) -> Raised {
    let message = "It would change a period that has been closed. That is a restatement, and takes two approvers.";
    (facts.has_closed_rows || facts.would_replace_closed_rows).then(|| (None, message.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    #[test]
    fn closed_rows_on_either_side_raise_it() {
        for (has_closed_rows, would_replace_closed_rows, words) in
            [(false, false, None), (true, false, Some("closed")), (false, true, Some("closed"))]
        {
            assert_says(raise(&load(""), &Facts { has_closed_rows, would_replace_closed_rows }), words);
        }
    }
}
