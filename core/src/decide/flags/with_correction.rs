//! `WITH_CORRECTION`: rows that a file takes from one of its days may have moved to another.

use std::collections::HashMap;
use std::sync::Arc;

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::{LoadId, some_of, vendor_key};

pub const TITLE: &str = "It came with a correction";

#[derive(Clone, Default)]
pub struct Facts {
    /// The file's loads that would take rows out of their slots. Each comes with the load that stores its rows, named
    /// by its slot.
    pub shrinking: Vec<(LoadId, OtherLoad)>,
    /// Counted loads within the file's dates for which it has no rows, by the key of their vendor.
    pub left_out: Arc<HashMap<String, OtherLoad>>,
    /// A counted load that the file has dropped from one of its ends, and whose rows all stand in this load alone.
    pub moved_from: Option<OtherLoad>,
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    if let Some((_, OtherLoad { id, name, .. })) = facts.shrinking.iter().find(|(id, _)| *id != load.id) {
        return Some((
            Some(*id),
            format!("The same file removes or changes rows of {name}, and they may have moved here."),
        ));
    }
    if let Some(OtherLoad { id, name, .. }) = &facts.moved_from {
        return Some((
            Some(*id),
            format!(
                "The file no longer has {name}, and those rows stand here. If they have moved, they count twice until \
                 that load is withdrawn."
            ),
        ));
    }
    let OtherLoad { id, name, .. } = facts.left_out.get(&vendor_key(load.vendor))?;
    let message = format!(
        "The same file leaves out {name}, whose rows may have moved here. That load counts until it is withdrawn."
    );
    Some((Some(*id), message))
}

pub fn notice(left_out: &[String]) -> Option<String> {
    let way_out = "If the vendor has moved or dropped those rows, propose their withdrawal. If not, confirm them.";
    (!left_out.is_empty())
        .then(|| format!("Within its dates, it leaves out what counted from {}. {way_out}", some_of(left_out)))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;
    use crate::codes::Status;

    #[test]
    fn another_load_must_lose_rows() {
        for (shrinks, vendor, words) in
            [(2, "ACME", Some("rows of file 2")), (1, "ACME", Some("leaves out file 3")), (1, "OTHER", None)]
        {
            let shrinking = vec![(LoadId(shrinks), other(shrinks, Status::CorrectionPending))];
            let left_out = Arc::new([(vendor.to_owned(), other(3, Status::Accepted))].into());
            assert_says(raise(&load(""), &Facts { shrinking, left_out, moved_from: None }), words);
        }
    }
}
