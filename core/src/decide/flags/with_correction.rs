//! `WITH_CORRECTION`: rows that a file takes from one of its days may have moved to another.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::read::SlotSummary;
use crate::{Load, Status, some_of, vendor_key};

pub const TITLE: &str = "It came with a correction";

#[derive(Clone, Default)]
pub struct Facts {
    /// The file's loads that are the first to take some rows out of their slots, named by those.
    pub shrinking: Vec<OtherLoad>,
    /// Counted or pending loads within the file's dates for which it is the first to have no rows, by the key of their vendor.
    pub passed_over: Arc<HashMap<String, OtherLoad>>,
    /// A counted load that the file has dropped from one of its ends, and whose rows all stand in this load alone.
    pub moved_from: Option<OtherLoad>,
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    if let Some(OtherLoad { id, name, .. }) = facts.shrinking.iter().find(|other| other.id != load.id) {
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
    let OtherLoad { id, name, status } = facts.passed_over.get(&vendor_key(load.vendor))?;
    let fate = if *status == Status::Accepted { "counts until it is withdrawn" } else { "awaits review" };
    Some((Some(*id), format!("The same file leaves out {name}, whose rows may have moved here. That file {fate}.")))
}

/// The slots among `dropped`, each with its loads, whose rows could all stand in `new`: its vendor's, and no larger.
pub fn could_have_moved<'a>(new: &SlotSummary, dropped: &'a [Load]) -> Vec<Vec<&'a Load>> {
    let vendor = Some(vendor_key(&new.vendor));
    let own = dropped.iter().filter(|old| old.vendor.as_deref().map(vendor_key) == vendor);
    let fits = |olds: &Vec<&Load>| olds.iter().map(|old| old.row_count as u64).sum::<u64>() <= new.tally.row_count();
    own.into_group_map_by(|old| old.slot_id).into_values().filter(fits).sorted_by_key(|olds| olds[0].id).collect()
}

pub fn notice(passed_over: &[String]) -> Option<String> {
    let way_out = "If the vendor has moved or dropped those rows, propose their withdrawal. If not, confirm them.";
    (!passed_over.is_empty())
        .then(|| format!("Within its dates, it leaves out what counted from {}. {way_out}", some_of(passed_over)))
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
            let shrinking = vec![other(shrinks, Status::CorrectionPending)];
            let passed_over = Arc::new([(vendor.to_owned(), other(3, Status::Accepted))].into());
            assert_says(raise(&load(""), &Facts { shrinking, passed_over, moved_from: None }), words);
        }
    }
}
