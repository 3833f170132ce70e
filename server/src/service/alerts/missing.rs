//! Deliveries that are late, but not the gaps in history that was imported.

use std::collections::BTreeSet;

use chrono::{Days, NaiveDate};
use sqlx::PgConnection;

use super::AlertKind;
use super::causes::Cause;
use crate::domain::wording::{counted, some_of};
use crate::service::{Result, feeds};

/// How late a sweep may be and still notice a deadline. Once noticed, a day stays until it is settled.
const NOTICED_DAYS: u64 = 14;

pub(super) async fn deliveries(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let feeds = sqlx::query!(
        r#"SELECT name, loadgate.today() AS "today!",
                  (SELECT subjects[1]::date FROM loadgate.alerts WHERE kind = 'DELIVERY_MISSING' AND feed = name AND ended_at IS NULL) AS oldest
           FROM loadgate.feeds"#
    );
    let mut causes = Vec::new();
    for watched in feeds.fetch_all(&mut *db).await? {
        let feed = feeds::by_name(&mut *db, &watched.name, None).await?;
        let recent = feed.feed.business_date(watched.today - Days::new(NOTICED_DAYS));
        // A vendor is watched from the last deadline before Loadgate first knew of it. An open quarantine has its own alert.
        let late = sqlx::query!(
            r#"SELECT vendor AS "vendor!", business_date AS "date!" FROM loadgate.deliveries($1, $2, $3, NULL) delivery
               WHERE state IN ('MISSING', 'QUARANTINED') AND open_quarantines = 0 AND due_at <= loadgate.clock()
                 AND due_at + interval '24 hours' > least(
                     (SELECT received_at FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
                      WHERE load.feed_id = $1 AND vendor_key = delivery.vendor_key ORDER BY load.id LIMIT 1),
                     (SELECT min(applied_at) FROM loadgate.listed_vendors JOIN loadgate.feed_versions USING (feed_id, version)
                      WHERE feed_id = $1 AND vendor_key = delivery.vendor_key))
               ORDER BY business_date DESC, vendor"#,
            feed.id.0,
            watched.oldest.map_or(recent, |oldest| oldest.min(recent)),
            watched.today + Days::new(1)
        );
        let late = late.fetch_all(&mut *db).await?;
        if !late.is_empty() {
            let dates: BTreeSet<NaiveDate> = late.iter().map(|delivery| delivery.date).collect();
            let named: Vec<String> =
                late.iter().map(|delivery| format!("{} for {}", delivery.vendor, delivery.date)).collect();
            let title = format!("{} missing", counted(late.len(), "file"));
            let detail = format!("Nothing counts from {}. Ask for the file, or excuse the day.", some_of(&named));
            let subjects = dates.iter().map(ToString::to_string).collect();
            causes.push(Cause {
                count: late.len() as i64,
                ..Cause::new(AlertKind::DeliveryMissing, watched.name, subjects, title, detail)
            });
        }
    }
    Ok(causes)
}
