//! What each version of a feed expects, kept where SQL can read it.

use loadgate_core::feed::Schedule;
use loadgate_core::{Feed, FeedId, canonical_text, vendor_key};
use serde_json::Value as Json;
use sqlx::PgConnection;

use crate::{Result, invalid};

/// Returns what was stored, for the trail.
pub(crate) async fn note(db: &mut PgConnection, id: FeedId, version: i32, feed: &Feed) -> Result<Json> {
    let zone = feed.expect.timezone.map_or("UTC", |zone| zone.name());
    let calendar = sqlx::query!(
        "INSERT INTO loadgate.calendars SELECT $1, $2, $3, $4, coalesce($5::time, '24:00'), $6, $7, $8, $9,
         $10, $11, $12
         WHERE $6 = 'UTC' OR $6 IN (SELECT name FROM pg_timezone_names)",
        id.0,
        version,
        &feed.expect.weekday_numbers(),
        &feed.expect.holidays,
        feed.expect.by,
        zone,
        i32::from(feed.delivery.lag_days),
        if feed.expect.max_gap_days.is_some() {
            "gap"
        } else {
            feed.expect.schedule.unwrap_or(Schedule::Daily).as_str()
        },
        feed.expect.max_gap_days.map(|days| i32::from(days.get())),
        feed.delivery.overlap().map(|_| i32::from(feed.delivery.open_days)),
        feed.delivery.covers.is_some(),
        feed.is_booked()
    );
    if calendar.execute(&mut *db).await?.rows_affected() == 0 {
        return Err(invalid!("PostgreSQL does not know the time zone {zone}. Name another place in that zone."));
    }
    // A feed that has one vendor and a calendar owes files from today on, even if none ever comes.
    let only = feed.fixed_vendor().filter(|_| feed.delivery.vendors.is_none() && feed.expect.is_given());
    let listed = feed
        .delivery
        .vendors
        .iter()
        .flatten()
        .map(String::as_str)
        .chain(only)
        .map(|vendor| canonical_text(vendor).into_owned());
    let (keys, vendors): (Vec<String>, Vec<String>) = listed.map(|vendor| (vendor_key(&vendor), vendor)).unzip();
    sqlx::query_file!("sql/feeds/list_vendors.sql", id.0, version, &vendors, &keys, only.is_some())
        .execute(&mut *db)
        .await?;
    Ok(sqlx::query_scalar!(r#"SELECT loadgate.expectations($1, $2) AS "stored!""#, id.0, version).fetch_one(db).await?)
}
