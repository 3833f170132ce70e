//! `SUSPECT_REPLAY`: yesterday's file has been sent again with today's date.

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::{Feed, counted, quoted};

pub const TITLE: &str = "Perhaps an old file sent anew";

#[derive(Default)]
pub struct Facts {
    /// A counted or pending load that has the same rows, slot and key columns aside: alone, or with its slot's others.
    pub same_rows: Option<OtherLoad>,
    /// Its vendor is new to the feed. Of this load and another vendor's of that day, one has all the rows of the other.
    pub under_other_vendor: Option<OtherLoad>,
    /// A load of the day before or after has a row with the same amount at the same instant.
    pub same_instant: Option<OtherLoad>,
}

pub fn is_on(feed: &Feed) -> bool {
    feed.delivery.replay_min_rows > 0
}

/// A few rows may well be the same every day, as a flat fee is.
pub fn applies(load: &Candidate<'_>) -> bool {
    (1..=load.row_count).contains(&load.feed.delivery.replay_min_rows)
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    let (other, message) = match facts {
        Facts { under_other_vendor: Some(other), .. } => {
            let vendor = quoted(load.vendor);
            (
                other,
                format!(
                    "The vendor {vendor} is new to this feed, and has rows of {}. If the two are one vendor, those \
                     would count twice.",
                    other.name
                ),
            )
        }
        Facts { same_rows: Some(other), .. } if applies(load) => (
            other,
            format!(
                "It repeats the {} of {} under another date, batch, vendor or key.",
                counted(load.row_count, "row"),
                other.name
            ),
        ),
        Facts { same_instant: Some(other), .. } => (
            other,
            format!(
                "It has a row of {}: the same amount at the same instant, written in another time zone.",
                other.name
            ),
        ),
        _ => return None,
    };
    Some((Some(other.id), message))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;
    use crate::codes::Status;

    #[test]
    fn a_new_vendor_or_an_instant_needs_only_one() {
        let load = Candidate { row_count: 1, ..load("") };
        let other = Some(other(2, Status::Accepted));
        assert_says(
            raise(&load, &Facts { under_other_vendor: other.clone(), ..Facts::default() }),
            Some("is new to this feed"),
        );
        assert_says(raise(&load, &Facts { same_instant: other, ..Facts::default() }), Some("another time zone"));
    }

    #[test]
    fn it_takes_enough_rows() {
        for (least, words) in [(6, Some("the 6 rows of file 2")), (7, None), (0, None)] {
            let facts = Facts { same_rows: Some(other(2, Status::Accepted)), ..Facts::default() };
            assert_says(raise(&load(&format!("delivery.replay_min_rows = {least}")), &facts), words);
        }
    }
}
