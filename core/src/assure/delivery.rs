//! How a vendor's file for one day stands.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use crate::codes::code;
use crate::{ArrivalId, Standing};

code!(
    /// Of several that apply, the first stands.
    DeliveryState, "SCREAMING_SNAKE_CASE" { Counted, AwaitingReview, Quarantined, Excused, Due, Missing }
);

impl DeliveryState {
    /// A file is owed, and nothing usable has come.
    pub const ABSENT: [Self; 2] = [Self::Missing, Self::Quarantined];

    pub fn is_absent(self) -> bool {
        Self::ABSENT.contains(&self)
    }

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
            Self::Quarantined => "Quarantined",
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
}
