//! Whether each payout stands as one row in another feed. It never changes what counts.

mod book;
mod by_hand;
mod fee;
mod open;
mod pairing;
mod payout;
mod reach;
mod reference;
mod resolution;
#[cfg(test)]
mod tests;

pub use book::{Book, Pair, Place};
use chrono::NaiveDate;
pub use fee::{Fee, FeeOffer};
pub use open::{OpenDay, by_tie, sentence};
pub use payout::Payout;
pub use reach::Amounts;
pub use resolution::{Members, Refusal, Resolution};
use serde::{Deserialize, Serialize};

use crate::assure::item::{OpenItem, OpenKind};
use crate::codes::code;
use crate::value::money::in_words;
use crate::{Amount, LoadId, Totals, grouped};

code!(TieState, "SCREAMING_SNAKE_CASE" {
    Missing, Differs, Unexpected, Due, Explained, Matched, #[serde(other)] Unknown
});

impl TieState {
    pub const BROKEN: [Self; 3] = [Self::Missing, Self::Differs, Self::Unexpected];

    pub fn is_broken(self) -> bool {
        Self::BROKEN.contains(&self)
    }
}

/// A payout, a row of the other feed, or one of each.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = TieItem)]
pub struct Item {
    /// It changes whenever the item does, so an act on what is no longer so is refused.
    pub id: String,
    pub feed: String,
    pub tie: String,
    pub vendor: Option<String>,
    /// The payout's, or else the row's.
    pub business_date: NaiveDate,
    pub batch: Option<String>,
    pub currency: String,
    /// With the sign of the other feed.
    #[schema(value_type = Option<String>)]
    pub expected: Option<Amount>,
    #[schema(value_type = Option<String>)]
    pub found: Option<Amount>,
    pub state: TieState,
    /// The slot's first counted load.
    pub load_id: Option<LoadId>,
    /// The window's last day.
    pub due_by: Option<NaiveDate>,
    pub other_feed: String,
    pub other_load_id: Option<LoadId>,
    pub other_source_line: Option<i32>,
    pub other_date: Option<NaiveDate>,
    pub other_text: Option<String>,
    pub explanation_id: Option<i64>,
    /// The standing fee by which it is short.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub fee: Option<Amount>,
    /// It was settled by hand with other items, and only their sums belong together.
    #[serde(default)]
    pub is_pooled: bool,
}

impl Item {
    /// What was found beyond what was expected.
    pub fn difference(&self) -> Amount {
        self.found.unwrap_or_default().minus(self.expected.unwrap_or_default()).unwrap_or_default()
    }

    /// A payout that is due is an open item only once it is late, and is worded so.
    pub fn as_open_item(&self) -> OpenItem {
        let state = if self.state == TieState::Due { TieState::Missing } else { self.state };
        OpenItem {
            id: self.id.clone(),
            kind: OpenKind::Tie,
            feed: self.feed.clone(),
            vendor: self.vendor.clone(),
            first_day: self.business_date,
            last_day: self.business_date,
            money: Totals::of_one(&self.currency, self.difference()),
            sentence: Self { state, ..self.clone() }.sentence(),
            review_id: None,
            arrival_id: None,
            load_ids: Vec::from_iter(self.load_id),
            answer_id: None,
            marks: vec![self.id.clone()],
            places: Vec::new(),
            since: None,
        }
    }

    pub fn sentence(&self) -> String {
        let money = |amount: Amount| in_words(grouped(amount), &self.currency);
        let other = &self.other_feed;
        let due_by = self.due_by.unwrap_or(self.business_date);
        match (self.expected.map(money), self.found.map(money)) {
            (Some(expected), _) if self.is_pooled => {
                format!("{expected} reached {other}, settled together with other items.")
            }
            (None, Some(found)) if self.is_pooled => {
                format!("{found} in {other} is settled together with other items.")
            }
            (Some(expected), _) if self.fee.is_some() => {
                format!("{expected} reached {other}, less the standing fee of {}.", money(self.fee.unwrap_or_default()))
            }
            (Some(expected), None) if self.state == TieState::Due => {
                format!("{expected} is due in {other} by {due_by}.")
            }
            (Some(expected), None) if self.state == TieState::Missing => {
                format!("{expected} should have reached {other} by {due_by}.")
            }
            (Some(expected), None) => format!("{expected} has no row of its own in {other}."),
            (None, Some(found)) => format!("{found} in {other} has no payout of its own."),
            (Some(expected), _) if self.expected == self.found => format!("{expected} reached {other}."),
            (expected, found) => format!(
                "{other} has {} in place of {}: {} {}.",
                found.unwrap_or_default(),
                expected.unwrap_or_default(),
                money(self.difference().magnitude()),
                if self.difference().is_negative() { "less" } else { "more" }
            ),
        }
    }
}
