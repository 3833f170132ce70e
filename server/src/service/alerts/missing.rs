//! Deliveries that are late, but not the gaps in history that was imported.

use chrono::Days;
use sqlx::PgConnection;

use super::AlertKind;
use super::causes::Cause;
use crate::domain::slot::vendor_key;
use crate::domain::wording::{counted, some_of};
use crate::limits;
use crate::service::{Result, feeds};

/// How late a sweep may be and still notice a deadline. Older days are looked at if they were missing, or have just lost their file or excuse.
const NOTICED_DAYS: u64 = 14;

pub(super) async fn deliveries(db: &mut PgConnection) -> Result<Vec<Cause>> {
    let feeds = sqlx::query!(
        r#"SELECT name, loadgate.today() AS "today!", least(
                      (SELECT left(subjects[1], 10)::date FROM loadgate.alerts WHERE kind = 'DELIVERY_MISSING' AND feed = name AND ended_at IS NULL),
                      (SELECT min((SELECT business_date FROM loadgate.loads WHERE id = load_id)) FROM loadgate.audit_events
                       WHERE action IN ('load_withdrawn', 'load_rejected', 'load_superseded') AND at > since AND feed = name),
                      (SELECT min(first_day) FROM loadgate.excuses WHERE feed_id = feeds.id AND revoked_at > since)
                  ) AS oldest
           FROM loadgate.feeds, (SELECT loadgate.clock() - interval '1 day' AS since) lately"#
    );
    let mut causes = Vec::new();
    for watched in feeds.fetch_all(&mut *db).await? {
        let feed = feeds::by_name(&mut *db, &watched.name, None).await?;
        let recent = feed.feed.business_date(watched.today - Days::new(NOTICED_DAYS));
        // A vendor is watched from the last deadline before Loadgate first knew of it.
        let late = sqlx::query!(
            r#"SELECT vendor AS "vendor!", business_date AS "date!" FROM loadgate.deliveries($1, $2, $3, NULL) delivery
               WHERE state IN ('MISSING', 'QUARANTINED') AND due_at <= loadgate.clock()
                 AND due_at + interval '24 hours' > least(
                     (SELECT received_at FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
                      WHERE load.feed_id = $1 AND vendor_key = delivery.vendor_key ORDER BY load.id LIMIT 1),
                     (SELECT min(applied_at) FROM loadgate.listed_vendors JOIN loadgate.feed_versions USING (feed_id, version)
                      WHERE feed_id = $1 AND vendor_key = delivery.vendor_key))
               ORDER BY business_date DESC, vendor"#,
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
