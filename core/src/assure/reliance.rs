//! Whether a day's number can be relied on. Each delivery's `doubts` say so; this adds them up, in words.

use std::collections::BTreeSet;

use super::day::{Day, DayLine};
use super::delivery::DeliveryState;
use crate::assure::item::OpenKind;
use crate::codes::code;
use crate::{Delivery, counted, some_of};

code!(Trust, "SCREAMING_SNAKE_CASE" { Reliable, MayChange, Incomplete, NothingExpected });

impl Trust {
    /// A refused file that does not say whose it is puts a day in doubt, though the day may have no delivery.
    pub fn of<'a>(deliveries: impl Iterator<Item = &'a Delivery> + Clone, has_quarantine: bool) -> Self {
        let mut doubts = deliveries.clone().flat_map(|delivery| &delivery.doubts);
        match deliveries.count() {
            _ if doubts.clone().any(|doubt| *doubt == OpenKind::Absent) => Self::Incomplete,
            _ if has_quarantine || doubts.next().is_some() => Self::MayChange,
            0 => Self::NothingExpected,
            _ => Self::Reliable,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Reliable => "You can rely on this day's number",
            Self::MayChange => "This day's number may still change",
            Self::Incomplete => "This day's number is not complete",
            Self::NothingExpected => "Nothing has arrived for this day, and nothing was expected",
        }
    }
}

impl Day {
    /// No doubt: what has come counts, once.
    pub fn growth(&self) -> Option<String> {
        let open = self.lines.iter().filter(|line| {
            line.delivery.as_ref().is_some_and(|delivery| delivery.is_open && delivery.state == DeliveryState::Counted)
        });
        let vendors: Vec<&String> = open.map(|line| &line.vendor).collect();
        (!vendors.is_empty())
            .then(|| format!("This day may still grow: later files from {} can add rows to it.", some_of(&vendors)))
    }

    pub fn verdict(&self) -> (Trust, Vec<(OpenKind, String)>) {
        let deliveries = || self.lines.iter().filter_map(|line| line.delivery.as_ref());
        let with = |doubt: OpenKind| deliveries().filter(move |delivery| delivery.doubts.contains(&doubt));
        let vendors = |doubt: OpenKind| with(doubt).map(|delivery| &delivery.vendor).collect::<Vec<_>>();
        let absent = vendors(OpenKind::Absent);
        let left_out = vendors(OpenKind::LeftOut);
        let due = with(OpenKind::Due).count();
        let broken = vendors(OpenKind::Break);
        let reviews = deliveries().flat_map(|delivery| &delivery.open_reviews).collect::<BTreeSet<_>>().len();
        let unusual = deliveries().map(|delivery| delivery.unusual_loads as usize).sum();
        let quarantined = self.quarantined_files as usize;
        let unplaced = self.unplaced_quarantines as usize;
        let doubts = [
            (
                absent.len(),
                OpenKind::Absent,
                format!("Nothing counts for {}: no usable file has come.", some_of(&absent)),
            ),
            (reviews, OpenKind::Review, format!("{} could still change it.", counted(reviews, "open review"))),
            (
                quarantined,
                OpenKind::Quarantine,
                format!("Refused, and not in reports: {} of this day.", counted(quarantined, "file")),
            ),
            (
                unplaced,
                OpenKind::Quarantine,
                format!("Refused, and perhaps of this day: {}.", counted(unplaced, "unreadable file")),
            ),
            (
                left_out.len(),
                OpenKind::LeftOut,
                format!("A later file from {} leaves this day out, so its rows may be gone.", some_of(&left_out)),
            ),
            (
                broken.len(),
                OpenKind::Break,
                format!("The balances of {} do not follow on, so a statement may be missing.", some_of(&broken)),
            ),
            (
                unusual,
                OpenKind::Volume,
                format!("Counted, but far from the usual volume: {}.", counted(unusual, "file")),
            ),
            (due, OpenKind::Due, format!("Still to come, and not late: {}.", counted(due, "file"))),
        ];
        let doubts: Vec<_> =
            doubts.into_iter().filter(|(count, ..)| *count > 0).map(|(_, doubt, said)| (doubt, said)).collect();
        let trust = Trust::of(deliveries(), quarantined + unplaced > 0);
        (trust, doubts)
    }
}

impl DayLine {
    pub fn is_settled(&self) -> bool {
        self.delivery.as_ref().is_some_and(|delivery| delivery.is_reliable)
    }

    pub fn words(&self) -> &'static str {
        self.delivery.as_ref().map_or("Not expected", Delivery::words)
    }
}
