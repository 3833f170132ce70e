//! Anything that keeps a day from being relied on, or a month from closing.

use std::cmp::Reverse;

use chrono::NaiveDate;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Amount, ArrivalId, LoadId, ReviewId, Totals, code, vendor_key};

code!(
    /// `TIE` and `STILL_OPEN` hinder only a close. `WAIVER` is only ever the kind of an answer.
    #[schema(as = DayDoubt)]
    OpenKind, "SCREAMING_SNAKE_CASE" {
        Absent, Review, Quarantine, LeftOut, Break, Volume, Due, Tie, StillOpen, Waiver, #[serde(other)] Unknown
    }
);

impl OpenKind {
    pub const OF_DAYS: [Self; 7] =
        [Self::Absent, Self::Review, Self::Quarantine, Self::LeftOut, Self::Break, Self::Volume, Self::Due];

    pub fn of_items() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| *kind < Self::Waiver)
    }

    /// The others end by themselves when the next file comes on time.
    pub fn needs_a_person(self) -> bool {
        !matches!(self, Self::Due | Self::StillOpen)
    }

    pub fn for_a_person() -> Vec<Self> {
        Self::of_items().filter(|kind| kind.needs_a_person()).collect()
    }

    /// The kind of an answer to it, if it takes one.
    pub fn answered_as(self) -> Option<Self> {
        match self {
            Self::Review | Self::Unknown => None,
            Self::Due => Some(Self::Absent),
            other => Some(other),
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Absent => "Missing file",
            Self::Review => "Review",
            Self::Quarantine => "Refused file",
            Self::LeftOut => "Day left out",
            Self::Break => "Break in the balances",
            Self::Volume => "Unusual volume",
            Self::Due => "File still to come",
            Self::Tie => "Payout not accounted for",
            Self::StillOpen => "Day may still grow",
            Self::Waiver => "Waiver of the key",
            Self::Unknown => "Something else",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Absent => "no usable file has come",
            Self::Review => "an open review could change it",
            Self::Quarantine => "a refused file may be of this day",
            Self::LeftOut => "a later file leaves it out",
            Self::Tie => "a payout is not accounted for",
            Self::Break => "the balances do not follow on",
            Self::Volume => "its volume is unusual",
            Self::Due => "its file is still to come",
            Self::StillOpen => "the next file may still add rows",
            Self::Waiver | Self::Unknown => "something else is open",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct OpenItem {
    /// It changes when the item does.
    pub id: String,
    pub kind: OpenKind,
    pub feed: String,
    /// Null where it is of several, or of any.
    pub vendor: Option<String>,
    pub first_day: NaiveDate,
    pub last_day: NaiveDate,
    /// At stake. It is empty where that is not known.
    pub money: Totals,
    pub sentence: String,
    /// That which it is, or in which an answer to it waits.
    pub review_id: Option<ReviewId>,
    pub arrival_id: Option<ArrivalId>,
    pub load_ids: Vec<LoadId>,
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub answer_id: Option<i64>,
    /// What an answer to it names.
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub marks: Vec<String>,
    /// The days that it puts in doubt.
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub places: Vec<Place>,
    /// The first day whose close it hinders.
    #[serde(default, skip_serializing)]
    #[schema(ignore)]
    pub since: Option<NaiveDate>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Place {
    /// `None` where it may be any.
    pub vendor: Option<String>,
    pub day: NaiveDate,
    pub is_certain: bool,
}

impl OpenItem {
    pub fn is_open(&self) -> bool {
        self.answer_id.is_none()
    }

    /// One for each vendor whose days it puts in doubt.
    pub fn by_vendor(&self) -> Vec<Self> {
        let places = self.places.iter().cloned().into_group_map_by(|place| place.vendor.as_deref().map(vendor_key));
        let own = |places: Vec<Place>| Self { vendor: places[0].vendor.clone(), places, ..self.clone() };
        places.into_iter().sorted_by(|one, other| one.0.cmp(&other.0)).map(|(_, places)| own(places)).collect()
    }

    /// For someone who may not see the feed that a tie leads to.
    pub fn without_figures(&mut self) {
        self.money = Totals::default();
        self.sentence = "A payout is not accounted for.".to_owned();
    }
}

/// By the largest amount in any currency, and then the latest.
pub fn most_money_first(items: &mut [OpenItem]) {
    items.sort_by_cached_key(|item| {
        let most = item.money.iter().map(|(_, amount)| amount.magnitude()).max().unwrap_or(Amount::ZERO);
        (Reverse((most, item.last_day)), item.id.clone(), item.vendor.clone())
    });
}

/// Without signs, so that one item cannot hide another.
pub fn at_stake<'a>(items: impl IntoIterator<Item = &'a OpenItem>) -> Result<Totals, crate::Inexact> {
    let mut sum = Totals::default();
    for (currency, amount) in items.into_iter().flat_map(|item| item.money.iter()) {
        sum.add(currency, amount.magnitude())?;
    }
    Ok(sum)
}
