//! Counted days that a new edition of a split file passes over.
//!
//! A slot without rows makes no load, so nothing else would show that the vendor has emptied it.

use chrono::NaiveDate;
use itertools::Itertools;
use sqlx::PgConnection;

use super::Occasion;
use crate::domain::ids::LoadId;
use crate::domain::slot::vendor_key;
use crate::domain::wording::some_of;
use crate::read::SlotSummary;
use crate::service::Result;
use crate::service::loads::{self, Load, Which};

/// Counted loads between a vendor's first and last date here, in slots that an earlier file filled along with one of `slots`.
pub(super) async fn left_out(
    db: &mut PgConnection,
    occasion: &Occasion<'_>,
    slots: &[SlotSummary],
) -> Result<Vec<Load>> {
    if slots.len() < 2 {
        return Ok(Vec::new());
    }
    let (keys, vendors, dates): (Vec<&str>, Vec<String>, Vec<NaiveDate>) =
        slots.iter().map(|slot| (slot.key.as_str(), vendor_key(&slot.vendor), slot.last_row_date)).multiunzip();
    let left_out = sqlx::query_scalar!(
        r#"WITH sent AS MATERIALIZED (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = ANY ($2)),
                span AS (SELECT vendor, min(day) AS first_day, max(day) AS last_day
                         FROM unnest($3::text[], $4::date[]) AS slot (vendor, day) GROUP BY vendor)
           SELECT load.id AS "id: LoadId"
           FROM span JOIN loadgate.loads load
               ON load.feed_id = $1 AND load.vendor_key = span.vendor AND business_date BETWEEN first_day AND last_day
           WHERE status = 'ACCEPTED' AND row_count > 0 AND arrival_id <> $5 AND slot_id NOT IN (TABLE sent)
             AND EXISTS (SELECT FROM loadgate.loads edition WHERE edition.slot_id = load.slot_id AND edition.arrival_id IN (
                 SELECT arrival_id FROM loadgate.loads WHERE slot_id = ANY (array(TABLE sent))))"#,
        occasion.feed.id.0,
        &keys as _,
        &vendors,
        &dates,
        occasion.arrival.0
    );
    let ids = left_out.fetch_all(&mut *db).await?;
    if ids.is_empty() { Ok(Vec::new()) } else { loads::find(db, Which::Ids(&ids)).await }
}

pub(super) fn notice(left_out: &[Load]) -> Option<String> {
    let names: Vec<String> = left_out.iter().map(Load::named).collect();
    (!names.is_empty()).then(|| {
        format!(
            "Within its dates, it leaves out what counted from {}. If the vendor has moved or dropped those rows, propose their withdrawal.",
            some_of(&names)
        )
    })
}
