//! A slot's total, which should stand as one row in the other feed.

use chrono::NaiveDate;

use crate::{Amount, LoadId, SlotId};

/// One slot's total in one currency.
#[derive(Clone, Debug)]
pub struct Payout {
    pub slot_id: SlotId,
    pub load_id: LoadId,
    pub vendor: String,
    pub date: NaiveDate,
    pub batch: Option<String>,
    pub currency: String,
    pub amount: Amount,
}
