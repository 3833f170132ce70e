//! One business date: what counts for each vendor, and what could still change it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use itertools::Itertools;

use super::delivery::{Delivery, DeliveryState};
use crate::review::effect::Effect;
use crate::{Inexact, Load, ReviewId, Totals, vendor_key};

pub struct Day {
    /// Those that need attention first.
    pub lines: Vec<DayLine>,
    /// Unacknowledged files that have rows of this day.
    pub quarantined_files: i64,
    /// Those whose days are not known, and that may have.
    pub unplaced_quarantines: i64,
    pub latest_counted_date: Option<NaiveDate>,
}

#[derive(Default)]
pub struct DayLine {
    pub feed: String,
    pub vendor: String,
    pub state: Option<DeliveryState>,
    pub delivery: Option<Delivery>,
    pub counted: Totals,
    pub counted_rows: i64,
    pub open_reviews: BTreeSet<ReviewId>,
    /// The net change if they were approved as their pages lead with. Of those that concern the same rows, the latest.
    pub pending: Totals,
    /// Not yet acknowledged.
    pub quarantined_files: i64,
    /// Counted loads far from the usual volume, which nobody has acknowledged.
    pub unusual_loads: i64,
    pub retries: i64,
    pub retried: Totals,
}

/// A load that counts on the day, or repeats one that does.
pub struct DayLoad {
    pub feed: String,
    pub vendor: String,
    pub counts: bool,
    pub row_count: i64,
    pub totals: Totals,
}

#[derive(Default)]
struct Lines(BTreeMap<(String, String), DayLine>);

impl Lines {
    fn of(&mut self, feed: &str, vendor: &str) -> &mut DayLine {
        let new = || DayLine { feed: feed.to_owned(), vendor: vendor.to_owned(), ..DayLine::default() };
        self.0.entry((feed.to_owned(), vendor_key(vendor))).or_insert_with(new)
    }
}

/// Each delivery comes with its feed's name.
pub fn lines(loads: &[DayLoad], deliveries: &[(String, Delivery)]) -> Result<Vec<DayLine>, Inexact> {
    let mut lines = Lines::default();
    for load in loads {
        let line = lines.of(&load.feed, &load.vendor);
        if load.counts {
            line.counted = Totals::sum([&line.counted, &load.totals])?;
            line.counted_rows += load.row_count;
        } else {
            line.retried = Totals::sum([&line.retried, &load.totals])?;
            line.retries += 1;
        }
    }

    for (feed, delivery) in deliveries {
        let line = lines.of(feed, &delivery.vendor);
        (line.state, line.quarantined_files) = (Some(delivery.state), delivery.open_quarantines);
        (line.open_reviews, line.unusual_loads) =
            (delivery.open_reviews.iter().copied().collect(), delivery.unusual_loads);
        line.delivery = Some(delivery.clone());
    }
    Ok(lines.0.into_values().collect())
}

impl DayLine {
    /// `effects` are those of the day's open reviews, oldest first.
    pub fn preview(&mut self, date: NaiveDate, effects: &[Effect<'_>]) -> Result<(), Inexact> {
        let vendor = Some(vendor_key(&self.vendor));
        let is_its_own = |load: &Load| {
            load.business_date == Some(date)
                && load.feed == self.feed
                && load.vendor.as_deref().map(vendor_key) == vendor
        };
        // A withdrawal lapses when its load is replaced, whichever was proposed first.
        let effects = effects.iter().copied().sorted_by_key(|effect| !effect.entering.is_empty()).collect_vec();
        for (place, effect) in effects.iter().enumerate() {
            for first in effect.loads().filter(|load| is_its_own(load)).unique_by(|load| load.slot_id) {
                if effects[place + 1..].iter().any(|later| effect.gives_way_to(*later, first.slot_id)) {
                    continue;
                }
                let money = effect.money_of(|load| is_its_own(load) && load.slot_id == first.slot_id)?;
                self.pending = Totals::sum([&self.pending, &money.net])?;
            }
        }
        Ok(())
    }
}
