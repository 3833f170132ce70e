//! `KEY_SEEN`: one invoice stands under two dates or batches.

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::{Status, quoted};

pub const TITLE: &str = "Perhaps counted already";

#[derive(Default)]
pub struct Facts {
    /// A pending load matters too: it could be approved after this one had begun to count.
    pub in_other_arrival: Option<SharedKeys>,
    /// Named by its slot. Of two loads the later is flagged, as if each had been sent by itself.
    pub in_this_file: Option<SharedKeys>,
}

/// Keys that another load has with the same amount and currency.
pub struct SharedKeys {
    pub other: OtherLoad,
    pub count: i64,
    pub example: String,
}

pub fn raise(_: &Candidate<'_>, facts: &Facts) -> Raised {
    let SharedKeys { other, count, example } = facts.in_other_arrival.as_ref().or(facts.in_this_file.as_ref())?;
    let ([singular, plural], place) = match (&facts.in_other_arrival, other.status) {
        (None, _) => (["stands", "stand"], format!("this file's rows for {} too", other.name)),
        (_, Status::Accepted) => (["counts already", "count already"], other.name.clone()),
        _ => (["awaits review", "await review"], other.name.clone()),
    };
    let keys = match count {
        1 => format!("The key {} {singular}", quoted(example)),
        _ => format!("{count} of its keys, such as {}, {plural}", quoted(example)),
    };
    Some((Some(other.id), format!("{keys}, with the same amount, in {place}.")))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    #[test]
    fn it_says_where_the_keys_stand() {
        let shared = |status, count| Some(SharedKeys { other: other(2, status), count, example: "A1".to_owned() });
        for (in_other_arrival, in_this_file, words) in [
            (None, None, None),
            (shared(Status::Accepted, 1), shared(Status::Accepted, 2), Some("The key \"A1\" counts already")),
            (shared(Status::CorrectionPending, 2), None, Some("2 of its keys, such as \"A1\", await review")),
            (None, shared(Status::Accepted, 1), Some("stands, with the same amount, in this file's rows for file 2")),
        ] {
            assert_says(raise(&load(""), &Facts { in_other_arrival, in_this_file }), words);
        }
    }
}
