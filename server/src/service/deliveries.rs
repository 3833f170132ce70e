//! For each vendor and business date: whether its file has come, and how it stands.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sqlx::{PgConnection, PgExecutor};

use super::loads::{self, Load, Which};
use super::{Error, Result, Service, checked_date, checked_text, feeds};
use crate::domain::access::{Actor, Permission};
use crate::domain::codes::code;
use crate::domain::feed::Feed;
use crate::domain::ids::{ArrivalId, FeedId, LoadId};
use crate::domain::slot::vendor_key;
use crate::domain::value::canonical_text;
use crate::limits;

code!(
    /// Of several that apply, the first stands.
    DeliveryState, "SCREAMING_SNAKE_CASE" { Counted, AwaitingReview, Quarantined, Excused, Due, Missing }
);

impl DeliveryState {
    pub fn words(self) -> &'static str {
        match self {
            Self::Counted => "Counted",
            Self::AwaitingReview => "Awaits review",
            Self::Quarantined => "Quarantined",
            Self::Excused => "Excused",
            Self::Due => "Not due yet",
            Self::Missing => "Missing",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeliveryRange {
    pub feed: String,
    /// The first business date.
    pub from: NaiveDate,
    /// The last, included.
    pub to: NaiveDate,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Delivery {
    pub vendor: String,
    pub business_date: NaiveDate,
    pub state: DeliveryState,
    pub due_at: DateTime<Utc>,
    /// The arrival that gives it its state.
    pub arrival_id: Option<ArrivalId>,
    /// Quarantined files that nobody has acknowledged.
    pub open_quarantines: i64,
}

impl Service {
    /// By date, then vendor. A day that is not expected and got no file has no entry.
    pub async fn deliveries(&self, actor: &Actor, range: &DeliveryRange) -> Result<Vec<Delivery>> {
        let found = self.deliveries_by_feed(actor, Some(&range.feed), range.from, range.to).await?;
        Ok(found.into_iter().map(|(_, delivery)| delivery).collect())
    }

    /// Of one feed or all, each with its feed's name.
    pub async fn deliveries_by_feed(
        &self,
        actor: &Actor,
        feed: Option<&str>,
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Vec<(String, Delivery)>> {
        actor.require(Permission::ReadLoads)?;
        let (from, to) = (checked_date("first date", from)?, checked_date("last date", to)?);
        if !(0..limits::DELIVERY_DAYS).contains(&(to - from).num_days()) {
            return Err(Error::Invalid(format!(
                "`to` must be from 0 to {} days after `from`.",
                limits::DELIVERY_DAYS - 1
            )));
        }
        let feed = match feed {
            Some(name) => Some(feeds::by_name(&self.pool, name, None).await?.id),
            None => None,
        };
        find(&self.pool, feed, from, to, None).await
    }

    /// The latest loads that stand under one vendor and day.
    pub async fn delivered_loads(&self, actor: &Actor, feed: &str, vendor: &str, date: NaiveDate) -> Result<Vec<Load>> {
        actor.require(Permission::ReadLoads)?;
        let ids = sqlx::query_scalar!(
            r#"SELECT id AS "id!: LoadId" FROM loadgate.loads
           WHERE id IN (SELECT id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = $2 AND business_date = $3 AND status <> 'QUARANTINED'
                        UNION ALL
                        SELECT max(load.id) FROM loadgate.quarantines_of($1, $3, $3, NULL) held JOIN loadgate.loads load USING (arrival_id)
                        WHERE held.vendor_key = $2 AND held.business_date = $3 GROUP BY arrival_id)
           ORDER BY status IN ('ACCEPTED', 'CORRECTION_PENDING') DESC, id DESC LIMIT $4"#,
            feeds::by_name(&self.pool, feed, None).await?.id.0,
            vendor_key(checked_text("vendor", vendor, limits::SLOT_TEXT_BYTES)?),
            checked_date("date", date)?,
            limits::PAGE_ITEMS
        );
        loads::find(&self.pool, Which::Ids(&ids.fetch_all(&self.pool).await?)).await
    }
}

/// Of one feed or all, each with its feed's name. As they stood at `moment`, or else now.
pub(super) async fn find(
    db: impl PgExecutor<'_>,
    feed: Option<FeedId>,
    from: NaiveDate,
    to: NaiveDate,
    moment: Option<DateTime<Utc>>,
) -> Result<Vec<(String, Delivery)>> {
    // One statement for all feeds, since planning it takes longer than running it for one.
    let found = sqlx::query!(
        r#"SELECT feed.name, vendor AS "vendor!", business_date AS "business_date!", state AS "state!: DeliveryState",
                  due_at AS "due_at!", arrival_id AS "arrival_id: ArrivalId", open_quarantines AS "open_quarantines!"
           FROM loadgate.feeds feed, loadgate.deliveries(feed.id, $2, $3, $4) WHERE $1::bigint IS NULL OR feed.id = $1"#,
        feed.map(|feed| feed.0),
        from,
        to,
        moment
    );
    let found = found.map(|row| {
        let delivery = Delivery {
            vendor: row.vendor,
            business_date: row.business_date,
            state: row.state,
            due_at: row.due_at,
            arrival_id: row.arrival_id,
            open_quarantines: row.open_quarantines,
        };
        (row.name, delivery)
    });
    Ok(found.fetch_all(db).await?)
}

/// Puts what a new feed version expects where SQL can read it, and returns that for the trail.
pub(super) async fn note_expectations(db: &mut PgConnection, id: FeedId, version: i32, feed: &Feed) -> Result<Json> {
    let zone = feed.expect.timezone.map_or("UTC", |zone| zone.name());
    let calendar = sqlx::query!(
        "INSERT INTO loadgate.calendars SELECT $1, $2, $3, $4, coalesce($5::time, '24:00'), $6, $7
         WHERE $6 = 'UTC' OR $6 IN (SELECT name FROM pg_timezone_names)",
        id.0,
        version,
        &feed.expect.weekday_numbers(),
        &feed.expect.holidays,
        feed.expect.by,
        zone,
        i32::from(feed.delivery.lag_days)
    );
    if calendar.execute(&mut *db).await?.rows_affected() == 0 {
        return Err(Error::Invalid(format!(
            "PostgreSQL does not know the time zone {zone}. Name another place in that zone."
        )));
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
    sqlx::query!(
        "INSERT INTO loadgate.listed_vendors
         SELECT $1, $2, listed.vendor, listed.vendor_key, coalesce(before.since, CASE
             WHEN $5 OR EXISTS (SELECT FROM loadgate.loads WHERE feed_id = $1 AND status <> 'QUARANTINED') THEN loadgate.today()
             ELSE '-infinity' END)
         FROM unnest($3::text[], $4::text[]) AS listed (vendor, vendor_key)
         LEFT JOIN loadgate.listed_vendors before ON (before.feed_id, before.version, before.vendor_key) = ($1, $2 - 1, listed.vendor_key)
         ON CONFLICT DO NOTHING",
        id.0, version, &vendors, &keys, only.is_some()).execute(&mut *db).await?;
    Ok(sqlx::query_scalar!(r#"SELECT loadgate.expectations($1, $2) AS "stored!""#, id.0, version).fetch_one(db).await?)
}
