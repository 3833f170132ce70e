//! Whether a day's number can be relied on. `DayLine::doubts` is the one definition; all else adds it up.

use std::collections::BTreeSet;

use super::day::{Day, DayLine};
use super::delivery::DeliveryState;
use crate::codes::code;
use crate::{counted, some_of};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum Doubt {
    Absent,
    Review,
    Quarantine,
    Volume,
    Due,
}

impl Day {
    pub fn verdict(&self) -> (Trust, Vec<(Doubt, String)>) {
        let with = |doubt: Doubt| self.lines.iter().filter(move |line| line.doubts(doubt) > 0);
        let sum = |doubt: Doubt| self.lines.iter().map(|line| line.doubts(doubt)).sum::<usize>();
        let absent: Vec<&str> = with(Doubt::Absent).map(|line| line.vendor.as_str()).collect();
        let reviews = self.lines.iter().flat_map(|line| &line.open_reviews).collect::<BTreeSet<_>>().len();
        let (quarantined, unplaced) = (sum(Doubt::Quarantine), self.unplaced_quarantines as usize);
        let (unusual, due) = (sum(Doubt::Volume), sum(Doubt::Due));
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
    /// How many things of this kind could change its number.
    fn doubts(&self, kind: Doubt) -> usize {
        match kind {
            Doubt::Absent => self.state.is_some_and(DeliveryState::is_absent).into(),
            Doubt::Review => self.open_reviews.len(),
            Doubt::Quarantine => self.quarantined_files as usize,
            Doubt::Volume => self.unusual_loads as usize,
            Doubt::Due => (self.state == Some(DeliveryState::Due)).into(),
        }
    }

    pub fn is_settled(&self) -> bool {
        self.state.is_some() && <Doubt as strum::VariantArray>::VARIANTS.iter().all(|&kind| self.doubts(kind) == 0)
    }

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
