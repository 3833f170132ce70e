//! Facts about a whole file: its vendors' waivers, how long they have lacked their key, and their last files' headers.

use itertools::Itertools;
use loadgate_core::decide::drift;
use loadgate_core::decide::quarantine::{KeyHistory, Screening};
use loadgate_core::read::SlotSummary;
use loadgate_core::{FeedId, vendor_key};
use sqlx::PgConnection;

use crate::Result;
use crate::intake::current::CurrentArrival;

/// Those of these vendor keys that have a waiver in force.
pub(crate) async fn waived(db: &mut PgConnection, feed: FeedId, vendors: &[String]) -> Result<Vec<String>> {
    let waived = sqlx::query_scalar!(
        r#"SELECT vendor_key AS "vendor!" FROM loadgate.answers_at(NULL)
           WHERE (feed_id, kind) = ($1, 'WAIVER') AND vendor_key = ANY ($2) AND last_day >= loadgate.today()"#,
        feed.0,
        vendors
    );
    Ok(waived.fetch_all(db).await?)
}

pub(crate) async fn key_history(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: &Screening<'_>,
) -> Result<KeyHistory> {
    let Some(vendor) = file.first_without_key().map(|slot| vendor_key(&slot.vendor)) else {
        return Ok(KeyHistory::default());
    };
    let past = sqlx::query_file_as!(KeyHistory, "sql/intake/key_history.sql", arrival.feed.id.0, vendor, arrival.id.0);
    Ok(past.fetch_one(db).await?)
}

pub(crate) async fn drift(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    slots: &[SlotSummary],
    headers: &[String],
) -> Result<Vec<String>> {
    if headers.is_empty() {
        return Ok(Vec::new());
    }
    let vendors: Vec<String> = slots.iter().map(|slot| vendor_key(&slot.vendor)).unique().collect();
    let last_files = sqlx::query_file!("sql/intake/last_headers.sql", arrival.feed.id.0, arrival.id.0, &vendors);
    Ok(drift::notices(headers, &last_files.map(|file| (file.filename, file.headers)).fetch_all(db).await?))
}
