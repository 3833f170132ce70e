//! Deliveries that are late, but not the gaps in history that was imported.

use chrono::Days;
use loadgate_core::{counted, limits, some_of, vendor_key};
use sqlx::PgConnection;

use super::AlertKind;
use super::cause::Cause;
use crate::{Result, feeds};

/// How late a sweep may be and still notice a deadline. Older days are looked at if they were missing, or have just
/// lost their file or excuse.
const NOTICED_DAYS: u64 = 14;

pub(super) async fn deliveries(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let feeds = sqlx::query_file!("sql/alerts/watched_feeds.sql");
    let mut causes = Vec::new();
    for watched in feeds.fetch_all(&mut *db).await? {
        let feed = feeds::by_name(&mut *db, &watched.name, None).await?;
        let recent = feed.feed.business_date(watched.today - Days::new(NOTICED_DAYS));
        // A vendor is watched from the last deadline before Loadgate first knew of it.
        let late = sqlx::query_file!(
            "sql/alerts/late_deliveries.sql",
            feed.id.0,
            watched
                .oldest
                .map_or(recent, |oldest| oldest.clamp(recent - Days::new(limits::DELIVERY_DAYS as u64), recent)),
            watched.today + Days::new(1)
        );
        let late = late.fetch_all(&mut *db).await?;
        if !late.is_empty() {
            let named: Vec<String> =
                late.iter().map(|delivery| format!("{} for {}", delivery.vendor, delivery.date)).collect();
            let title = format!("{} missing", counted(late.len(), "file"));
            let detail = format!("Nothing counts from {}. Ask for the file, or excuse the day.", some_of(&named));
            let subjects = late
                .iter()
                .rev()
                .map(|delivery| format!("{} {}", delivery.date, vendor_key(&delivery.vendor)))
                .collect();
            causes.push(Cause::new(AlertKind::DeliveryMissing, watched.name, subjects, title, detail));
        }
    }
    Ok(causes)
}
