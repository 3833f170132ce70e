//! How a vendor's file for one day stands.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::item::OpenKind;
use crate::codes::code;
use crate::{ArrivalId, LoadId, ReviewId, Standing};

code!(
    /// Of several that apply, the first stands.
    DeliveryState, "SCREAMING_SNAKE_CASE" { Counted, AwaitingReview, Quarantined, Excused, Due, Missing }
);

impl DeliveryState {
    /// An excused day has all that it will get.
    pub fn standing(self) -> Standing {
        match self {
            Self::Counted | Self::Excused => Standing::Counted,
            Self::AwaitingReview => Standing::AwaitingReview,
            Self::Quarantined | Self::Due | Self::Missing => Standing::NotCounted,
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Counted => "Counted",
            Self::AwaitingReview => "Awaits review",
            Self::Quarantined => "Refused",
            Self::Excused => "Excused",
            Self::Due => "Not due yet",
            Self::Missing => "Missing",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Delivery {
    pub vendor: String,
    pub business_date: NaiveDate,
    pub state: DeliveryState,
    pub due_at: DateTime<Utc>,
    /// The arrival that gives it its state.
    pub arrival_id: Option<ArrivalId>,
    /// Quarantined files that nobody has acknowledged.
    pub open_quarantines: i64,
    /// Nothing is missing, and nothing that is open could change its number.
    #[serde(default)]
    pub is_reliable: bool,
    #[serde(default)]
    pub doubts: Vec<OpenKind>,
    /// Those that could change it.
    #[serde(default)]
    pub open_reviews: Vec<ReviewId>,
    /// Counted loads far from the usual volume, which nobody has acknowledged.
    #[serde(default)]
    pub unusual_loads: i64,
    /// Counted loads that a later edition of their file leaves out.
    #[serde(default)]
    pub left_out: Vec<LoadId>,
    /// Its files overlap, and the day may still gain rows without a review.
    #[serde(default)]
    pub is_open: bool,
    /// Each of its loads opens where the one before closed, and adds up.
    #[serde(default)]
    pub follows_on: bool,
    /// It has no load, and is proven to have no rows: by the balances, or by a growing file that covers it.
    #[serde(default)]
    pub is_quiet: bool,
}

impl Delivery {
    pub fn words(&self) -> &'static str {
        match (self.state, self.doubts.first()) {
            (DeliveryState::Counted, Some(OpenKind::Quarantine)) => "Counted, but a file was refused",
            (DeliveryState::Counted, Some(OpenKind::LeftOut)) => "Counted, but left out of a later file",
            (DeliveryState::Counted, Some(OpenKind::Break)) => "Counted, but the balances break",
            (DeliveryState::Missing, Some(OpenKind::Break)) => "Perhaps missing: the balances break",
            (DeliveryState::Counted, Some(OpenKind::Volume)) => "Counted, but unusual",
            (DeliveryState::Counted, Some(_)) => "Counted, may change",
            (DeliveryState::Counted, None) if self.is_quiet && !self.is_open => "Counted, with no rows",
            (DeliveryState::Counted, None) if self.is_open => "Counted, may still grow",
            (DeliveryState::Excused, Some(_)) => "Excused, may change",
            (state, _) => state.words(),
        }
    }

    /// What a day that can be relied on rests on.
    pub fn proof(&self) -> Option<&'static str> {
        let words = match self {
            Self { is_quiet: true, .. } => "a later file shows that it had none",
            Self { follows_on: true, .. } => "complete: the balances follow on",
            _ => "arrived as expected",
        };
        (self.is_reliable && self.state == DeliveryState::Counted).then_some(words)
    }
}
