//! The money that ties leave open, as Home, alerts, a close and the Ties page tell it.

use chrono::NaiveDate;
use itertools::Itertools;
use serde::Deserialize;

use super::TieState;
use crate::{Amount, Inexact, Totals, counted};

/// One tie's items of one state, currency and date.
#[derive(Clone, Debug, Deserialize)]
pub struct OpenDay {
    pub feed: String,
    pub tie: String,
    pub state: TieState,
    pub currency: String,
    pub business_date: NaiveDate,
    pub items: i64,
    /// Without signs, so that a missing refund does not hide a missing payout.
    pub amount: Amount,
}

/// The broken days of each tie that has some.
pub fn by_tie(days: &[OpenDay]) -> Vec<Vec<&OpenDay>> {
    let broken = days.iter().filter(|day| day.state.is_broken()).into_group_map_by(|day| (&day.feed, &day.tie));
    broken.into_iter().sorted_by_key(|(tie, _)| *tie).map(|(_, days)| days).collect()
}

/// Of one tie's broken days.
pub fn sentence(days: &[&OpenDay]) -> Result<String, Inexact> {
    let mut parts = Vec::new();
    for state in TieState::BROKEN {
        let mut items = 0;
        let mut money = Totals::default();
        for day in days.iter().filter(|day| day.state == state) {
            items += day.items;
            money.add(&day.currency, day.amount)?;
        }
        parts.extend((items > 0).then(|| match state {
            TieState::Missing => format!("{} worth {} did not arrive", counted(items, "payout"), money.grouped()),
            TieState::Differs => {
                format!("{} arrived with a difference of {}", counted(items, "payout"), money.grouped())
            }
            _ => format!("no payout claims {} worth {}", counted(items, "row"), money.grouped()),
        }));
    }
    Ok(days.first().map(|day| format!("In {} of {}, {}.", day.tie, day.feed, parts.join("; "))).unwrap_or_default())
}
