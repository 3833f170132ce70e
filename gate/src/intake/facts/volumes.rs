//! A vendor's usual volume, and days that came in pieces and have ended far from it.

use std::collections::HashMap;

use chrono::NaiveDate;
use loadgate_core::decide::flags::unusual_volume;
use loadgate_core::decide::flags::unusual_volume::Volume;
use loadgate_core::{Act, LoadId, SlotId, Subject, Totals, vendor_key};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::Result;
use crate::db::types::numbers;
use crate::feeds::Versioned;
use crate::operation::Change;

fn sum(rows: &[i64], totals: &[Totals]) -> Result<Volume> {
    Ok(Volume { rows: rows.iter().sum(), totals: Totals::sum(totals)? })
}

/// For each slot, with its vendor and date: on the same weekday, but for itself and the loads that are `leaving`.
pub(crate) async fn earlier(
    db: &mut PgConnection,
    feed: &Versioned,
    days: &[(SlotId, &str, NaiveDate)],
    leaving: &[LoadId],
) -> Result<HashMap<SlotId, Vec<Volume>>> {
    let (slots, vendors, dates): (Vec<_>, Vec<_>, Vec<_>) =
        days.iter().map(|(slot, vendor, date)| (slot.0, vendor_key(vendor), *date)).collect();
    let earlier = sqlx::query_file!(
        "sql/intake/earlier_volumes.sql",
        feed.id.0,
        &vendors,
        &dates,
        &slots,
        &numbers(leaving),
        unusual_volume::COMPARED_LOADS,
        feed.feed.delivery.overlap().is_some()
    );
    let mut volumes = HashMap::<_, Vec<_>>::new();
    for loads in earlier.fetch_all(db).await? {
        volumes.entry(SlotId(loads.slot)).or_default().push(sum(&loads.rows, &loads.totals)?);
    }
    Ok(volumes)
}

/// Once the reading's loads are in the manifest.
pub(crate) async fn note_ended_days(change: &mut Change, feed: &Versioned, reading: i64) -> Result<()> {
    for day in sqlx::query_file!("sql/intake/ended_days.sql", feed.id.0, reading).fetch_all(change.db()).await? {
        let usual = earlier(change.db(), feed, &[(SlotId(day.slot), &day.vendor, day.date)], &[]).await?;
        let usual = usual.into_values().next().unwrap_or_default();
        let unusual =
            unusual_volume::unusual(&sum(&day.rows, &day.totals)?, &usual, &day.date.format("%A").to_string());
        let Ok(Some(message)) = unusual else { continue };
        sqlx::query!("INSERT INTO loadgate.volume_notes VALUES ($1, $2)", day.last_load, message)
            .execute(change.db())
            .await?;
        let subject = Subject {
            vendor: Some(day.vendor),
            load_id: Some(LoadId(day.last_load)),
            ..Subject::feed(&feed.feed.name)
        };
        change.note(subject, Act::VolumeNoted { message });
    }
    Ok(())
}
