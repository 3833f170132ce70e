//! `SLOT_MOVED`: a retry has landed in another slot than its original, as vendor `42` after `0042`.

use std::collections::{BTreeSet, HashMap};
use std::io;

use super::candidate::{Candidate, OtherLoad, Raised};
use crate::read::{At, Parts, Reading};
use crate::{Feed, LoadId, Status};

pub const TITLE: &str = "It has been seen under another vendor, date or batch";

#[derive(Default)]
pub struct Facts {
    /// Loads whose bytes, read under today's feed, belong in this slot.
    pub moved: Vec<OtherLoad>,
    /// Loads of slots that are spelled almost like this one.
    pub respelled: Vec<OtherLoad>,
}

impl Facts {
    /// Those that approval supersedes.
    pub fn counted(&self) -> impl Iterator<Item = LoadId> {
        self.moved.iter().chain(&self.respelled).filter(|other| other.status == Status::Accepted).map(|other| other.id)
    }
}

/// The keys of the slots in which each load's rows stand, now that their file has been read under today's `feed`.
pub fn slots_today(
    feed: &Feed,
    reading: &Reading,
    parts: &Parts,
    load_of: &HashMap<At, LoadId>,
) -> io::Result<HashMap<LoadId, BTreeSet<String>>> {
    let mut places: HashMap<LoadId, BTreeSet<usize>> = HashMap::new();
    reading.for_each_row(feed, parts, |place, row| {
        if let Some(&load) = load_of.get(&(row.part, row.line)) {
            places.entry(load).or_default().insert(place);
        }
        Ok(true)
    })?;
    let keys = |places: BTreeSet<usize>| places.into_iter().map(|place| reading.slots[place].key.clone()).collect();
    Ok(places.into_iter().map(|(load, places)| (load, keys(places))).collect())
}

pub fn raise(load: &Candidate<'_>, facts: &Facts) -> Raised {
    let moved = facts.moved.iter().map(|other| (other, "The feed has changed, and read today,"));
    let respelled =
        facts.respelled.iter().map(|other| (other, "But for leading zeros, spaces or invisible characters,"));
    let (other, cause) = moved.chain(respelled).min_by_key(|(other, _)| other.status != Status::Accepted)?;
    let effect = match other.status {
        Status::Accepted => "Approval replaces them.",
        // One that does not count matters only to a first load, which would otherwise pass unseen.
        _ if load.is_first_of_slot => "They were held, rejected or withdrawn.",
        _ => return None,
    };
    Some((Some(other.id), format!("{cause} the rows of {} belong here. {effect}", other.name)))
}

#[cfg(test)]
mod tests {
    use super::super::candidate::examples::*;
    use super::*;

    #[test]
    fn a_counted_load_goes_first_and_any_other_holds_only_a_first_load() {
        let counted = || vec![other(2, Status::Accepted)];
        let rejected = || vec![other(3, Status::Rejected)];
        for (moved, respelled, is_first_of_slot, words) in [
            (vec![], vec![], true, None),
            (counted(), vec![], false, Some("read today, the rows of file 2 belong here. Approval replaces")),
            (rejected(), counted(), true, Some("characters, the rows of file 2")),
            (rejected(), vec![], true, Some("file 3 belong here. They were held")),
            (rejected(), vec![], false, None),
        ] {
            assert_says(raise(&Candidate { is_first_of_slot, ..load("") }, &Facts { moved, respelled }), words);
        }
    }
}
