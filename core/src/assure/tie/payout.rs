//! The money that should stand as one row in the other feed.

use std::collections::BTreeMap;

use chrono::NaiveDate;

use crate::feed::tie::PayoutUnit;
use crate::{Amount, Inexact, LoadId, SlotId, vendor_key};

/// In one currency: a slot's total, one row, or the total of some days.
#[derive(Clone, Debug)]
pub struct Payout {
    /// Of several, the first.
    pub slot_id: SlotId,
    pub load_id: LoadId,
    pub vendor: String,
    /// Its last day.
    pub date: NaiveDate,
    pub batch: Option<String>,
    pub currency: String,
    pub amount: Amount,
}

impl Payout {
    /// Adds up the money of single days, for each vendor and currency.
    pub fn pooled(unit: PayoutUnit, mut days: Vec<Self>) -> Result<Vec<Self>, Inexact> {
        days.sort_by_key(|day| (day.date, day.slot_id));
        let mut pools = BTreeMap::new();
        for day in days {
            let (date, amount) = (unit.last_day(day.date), day.amount);
            let key = (vendor_key(&day.vendor), date, day.currency.clone());
            let pool = pools.entry(key).or_insert(Self { date, batch: None, amount: Amount::ZERO, ..day });
            pool.amount = pool.amount.plus(amount)?;
        }
        Ok(pools.into_values().collect())
    }
}
