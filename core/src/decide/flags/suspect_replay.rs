//! `SUSPECT_REPLAY`: yesterday's file has been sent again with today's date.

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::counted;

pub const TITLE: &str = "Perhaps an old file sent anew";

#[derive(Default)]
pub struct Facts {
    /// A counted or pending load of another slot that has the same rows, slot and key columns aside.
    pub same_rows: Option<OtherLoad>,
}

/// A few rows may well be the same every day, as a flat fee is.
pub fn applies(load: &Candidate<'_>) -> bool {
    (1..=load.row_count).contains(&load.feed.delivery.replay_min_rows)
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    let (other, rows) = (facts.same_rows.as_ref().filter(|_| applies(load))?, counted(load.row_count, "row"));
    Some((Some(other.id), format!("It repeats the {rows} of {} under another date, batch or vendor.", other.name)))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;
    use crate::codes::Status;

    #[test]
    fn it_takes_enough_rows() {
        for (least, words) in [(6, Some("the 6 rows of file 2")), (7, None), (0, None)] {
            let facts = Facts { same_rows: Some(other(2, Status::Accepted)) };
            assert_says(raise(&load(&format!("delivery.replay_min_rows = {least}")), &facts), words);
        }
    }
}
