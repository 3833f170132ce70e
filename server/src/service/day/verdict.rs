//! Whether a day's number can be trusted, in the words of the home page and the digest.

use std::collections::BTreeSet;

use super::{Day, DayLine};
use crate::domain::codes::code;
use crate::domain::wording::{counted, some_of};
use crate::service::deliveries::DeliveryState;

code!(Trust, "SCREAMING_SNAKE_CASE" { Reliable, MayChange, Incomplete, NothingExpected });

impl Trust {
    pub fn words(self) -> &'static str {
        match self {
            Self::Reliable => "You can rely on this day's number",
            Self::MayChange => "This day's number may still change",
            Self::Incomplete => "This day's number is not complete",
            Self::NothingExpected => "Nothing has arrived for this day, and nothing was expected",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Absent,
    Review,
    Quarantine,
    Volume,
    Due,
}

impl Day {
    pub fn verdict(&self) -> (Trust, Vec<(Doubt, String)>) {
        let sum = |count: fn(&DayLine) -> i64| self.lines.iter().map(count).sum::<i64>() as usize;
        let is_absent =
            |line: &&DayLine| matches!(line.state, Some(DeliveryState::Missing | DeliveryState::Quarantined));
        let absent: Vec<&str> = self.lines.iter().filter(is_absent).map(|line| line.vendor.as_str()).collect();
        let reviews = self.lines.iter().flat_map(|line| &line.open_reviews).collect::<BTreeSet<_>>().len();
        let (quarantined, unplaced) = (sum(|line| line.quarantined_files), self.unplaced_quarantines as usize);
        let (unusual, due) =
            (sum(|line| line.unusual_loads), sum(|line| (line.state == Some(DeliveryState::Due)).into()));
        let doubts = [
            (absent.len(), Doubt::Absent, format!("Nothing counts for {}: no usable file has come.", some_of(&absent))),
            (reviews, Doubt::Review, format!("{} could still change it.", counted(reviews, "open review"))),
            (
                quarantined,
                Doubt::Quarantine,
                format!("Quarantined, and not counted: {} of this day.", counted(quarantined, "file")),
            ),
            (
                unplaced,
                Doubt::Quarantine,
                format!("Quarantined, and perhaps of this day: {}.", counted(unplaced, "unreadable file")),
            ),
            (unusual, Doubt::Volume, format!("Counted, but far from the usual volume: {}.", counted(unusual, "load"))),
            (due, Doubt::Due, format!("Still to come, and not late: {}.", counted(due, "file"))),
        ];
        let doubts: Vec<_> =
            doubts.into_iter().filter(|(count, ..)| *count > 0).map(|(_, doubt, said)| (doubt, said)).collect();
        let trust = match (doubts.is_empty(), self.lines.is_empty()) {
            _ if !absent.is_empty() => Trust::Incomplete,
            (false, _) => Trust::MayChange,
            (true, true) => Trust::NothingExpected,
            (true, false) => Trust::Reliable,
        };
        (trust, doubts)
    }
}

impl DayLine {
    pub fn words(&self) -> &'static str {
        match self.state {
            Some(DeliveryState::Counted) if !self.open_reviews.is_empty() => "Counted, may change",
            Some(DeliveryState::Counted) if self.quarantined_files > 0 => "Counted, with a quarantine",
            Some(DeliveryState::Counted) if self.unusual_loads > 0 => "Counted, but unusual",
            Some(state) => state.words(),
            None => "Not expected",
        }
    }
}
