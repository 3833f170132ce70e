//! Counted days that a new edition of a split file passes over.
//!
//! A slot without rows makes no load, so nothing else would show that the vendor has emptied it.

use chrono::NaiveDate;
use itertools::Itertools;
use loadgate_core::read::SlotSummary;
use loadgate_core::{Load, vendor_key};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use crate::db::types::ids;
use crate::service::loads::Which;
use crate::service::{Result, loads};

/// Counted loads between a vendor's first and last date here, in slots that an earlier file filled along with one of
/// `slots`.
pub(super) async fn left_out(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    slots: &[SlotSummary],
) -> Result<Vec<Load>> {
    if slots.len() < 2 {
        return Ok(Vec::new());
    }
    let (keys, vendors, dates): (Vec<&str>, Vec<String>, Vec<NaiveDate>) =
        slots.iter().map(|slot| (slot.key.as_str(), vendor_key(&slot.vendor), slot.last_row_date)).multiunzip();
    let left_out = sqlx::query_file_scalar!(
        "sql/intake/left_out.sql",
        arrival.feed.id.0,
        &keys as _,
        &vendors,
        &dates,
        arrival.id.0
    );
    let ids = ids(left_out.fetch_all(&mut *db).await?);
    if ids.is_empty() { Ok(Vec::new()) } else { loads::find(db, Which::Ids(&ids)).await }
}
