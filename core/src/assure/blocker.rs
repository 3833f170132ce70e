//! What stands in the way of closing some days.

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::delivery::{Delivery, OpenKind};
use crate::{ReviewId, counted, some_of, vendor_key};

/// One open review, or one vendor's days that are in doubt for one cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Blocker {
    pub kind: OpenKind,
    pub feed: String,
    /// `None` for a quarantined file that does not say whose it is.
    pub vendor: Option<String>,
    pub dates: Vec<NaiveDate>,
    pub review_id: Option<ReviewId>,
    pub message: String,
}

impl Blocker {
    pub fn new(
        kind: OpenKind,
        feed: &str,
        vendor: Option<&str>,
        dates: Vec<NaiveDate>,
        review_id: Option<ReviewId>,
    ) -> Self {
        let whose = vendor.unwrap_or(feed);
        let days = some_of(&dates);
        let message = match (kind, review_id) {
            (_, Some(id)) => format!("Review {id} is open, and could change {whose}'s {days}."),
            (OpenKind::Absent, _) => format!("Missing: {} of {whose}, for {days}.", counted(dates.len(), "file")),
            _ => format!("For {whose}'s {days}, {}.", kind.words()),
        };
        Self { kind, feed: feed.to_owned(), vendor: vendor.map(str::to_owned), dates, review_id, message }
    }

    /// Whether it puts a figure of these days, and perhaps of one vendor, in doubt.
    pub fn touches(&self, feed: &str, vendor: Option<&str>, is_its_day: impl Fn(&NaiveDate) -> bool) -> bool {
        let vendors = self.vendor.as_deref().zip(vendor);
        self.feed == feed
            && vendors.is_none_or(|(one, other)| vendor_key(one) == vendor_key(other))
            && self.dates.iter().any(is_its_day)
    }
}

/// `deliveries` are in date order, each with its feed's name.
pub fn of(deliveries: &[(String, Delivery)]) -> Vec<Blocker> {
    let causes = deliveries.iter().flat_map(|(feed, delivery)| {
        let plain = delivery.doubts.iter().filter(|doubt| **doubt != OpenKind::Review).map(|doubt| (*doubt, None));
        let reviews = delivery.open_reviews.iter().map(|id| (OpenKind::Review, Some(*id)));
        plain.chain(reviews).map(move |(kind, review)| ((feed, kind, vendor_key(&delivery.vendor), review), delivery))
    });
    let grouped = causes.into_group_map().into_iter().sorted_by(|one, other| one.0.cmp(&other.0));
    let blocker = |((feed, kind, _, review), days): ((&String, _, _, _), Vec<&Delivery>)| {
        Blocker::new(kind, feed, Some(&days[0].vendor), days.iter().map(|day| day.business_date).collect(), review)
    };
    grouped.map(blocker).collect()
}
