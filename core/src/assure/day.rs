//! One business date: what counts for each vendor, and what could still change it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::NaiveDate;

use super::delivery::{Delivery, DeliveryState};
use crate::{Inexact, ReviewId, Status, Totals, vendor_key};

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
    /// The net change if they were all approved in the order in which they came, each as its first approver chose.
    pub pending: Totals,
    /// Not yet acknowledged.
    pub quarantined_files: i64,
    /// Counted loads far from the usual volume, which nobody has acknowledged.
    pub unusual_loads: i64,
    pub retries: i64,
    pub retried: Totals,
}

/// A load that counts on the day, repeats one that does, or would change it.
pub struct DayLoad {
    pub id: i64,
    pub feed: String,
    pub vendor: String,
    pub slot_id: i64,
    pub is_of_the_day: bool,
    pub status: Status,
    pub row_count: i64,
    pub totals: Totals,
    pub supersedes: Vec<i64>,
    /// Its own, or the one that would withdraw it.
    pub open_review: Option<i64>,
    /// A first approver has chosen to add it.
    pub would_be_added: bool,
    /// It is pending, and would be approved as an update.
    pub would_update: bool,
    /// Of its rows that such an update, or a later one, would take the place of.
    pub updated: Totals,
}

#[derive(Default)]
struct Lines(BTreeMap<(String, String), DayLine>);

impl Lines {
    fn of(&mut self, feed: &str, vendor: &str) -> &mut DayLine {
        let new = || DayLine { feed: feed.to_owned(), vendor: vendor.to_owned(), ..DayLine::default() };
        self.0.entry((feed.to_owned(), vendor_key(vendor))).or_insert_with(new)
    }
}

/// `loads` are oldest first, and each delivery comes with its feed's name.
pub fn lines(loads: &[DayLoad], deliveries: &[(String, Delivery)]) -> Result<Vec<DayLine>, Inexact> {
    let mut lines = Lines::default();
    add_money(&mut lines, loads)?;
    for (feed, delivery) in deliveries {
        let line = lines.of(feed, &delivery.vendor);
        (line.state, line.quarantined_files) = (Some(delivery.state), delivery.open_quarantines);
        (line.open_reviews, line.unusual_loads) =
            (delivery.open_reviews.iter().copied().collect(), delivery.unusual_loads);
        line.delivery = Some(delivery.clone());
    }
    Ok(lines.0.into_values().collect())
}

/// Rival corrections of one slot do not add up: only the last would stand.
fn add_money(lines: &mut Lines, loads: &[DayLoad]) -> Result<(), Inexact> {
    let replacing = || {
        loads
            .iter()
            .filter(|load| load.status == Status::CorrectionPending && !load.would_be_added && !load.would_update)
    };
    let last_in_slot: HashMap<i64, i64> = replacing().map(|load| (load.slot_id, load.id)).collect();
    let superseding: HashMap<i64, i64> =
        replacing().flat_map(|load| load.supersedes.iter().map(|&old| (old, load.id))).collect();
    for load in loads.iter().filter(|load| load.is_of_the_day) {
        let line = lines.of(&load.feed, &load.vendor);
        let totals = &load.totals;
        let displacing = last_in_slot.get(&load.slot_id).max(superseding.get(&load.id));
        match load.status {
            Status::Accepted => {
                (line.counted, line.counted_rows) =
                    (Totals::sum([&line.counted, totals])?, line.counted_rows + load.row_count);
                let is_leaving = load.open_review.is_some() || displacing.is_some();
                line.pending = line.pending.minus(if is_leaving { totals } else { &load.updated })?;
            }
            Status::CorrectionPending if displacing.is_some_and(|last| *last > load.id) => {}
            Status::CorrectionPending => line.pending = Totals::sum([&line.pending, totals])?.minus(&load.updated)?,
            _ => (line.retried, line.retries) = (Totals::sum([&line.retried, totals])?, line.retries + 1),
        }
    }
    Ok(())
}
