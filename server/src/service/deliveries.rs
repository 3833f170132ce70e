//! For each vendor and business date: whether its file has come, and how it stands.

use chrono::{DateTime, NaiveDate, Utc};
pub use loadgate_core::assure::delivery::{Delivery, DeliveryState};
use loadgate_core::assure::rhythm;
use loadgate_core::{Actor, Load, Permission, limits, vendor_key};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;
use sqlx::types::Json;

use super::loads::{self, Which};
use super::{Result, Service, checked_date, checked_text, invalid};
use crate::db::types::ids;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DeliveryRange {
    pub feed: String,
    /// The first business date.
    pub from: NaiveDate,
    /// The last, included.
    pub to: NaiveDate,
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
            return Err(invalid!("`to` must be from 0 to {} days after `from`.", limits::DELIVERY_DAYS - 1));
        }
        let feeds = match feed {
            Some(name) => vec![self.feed_for(actor, name).await?.feed.name.clone()],
            None => actor.feeds.clone(),
        };
        find(&self.pool, &feeds, from, to, None).await
    }

    /// For a missing day: the setting that would suit the vendor's habit better.
    pub async fn rhythm_hint(&self, actor: &Actor, feed: &str, vendor: &str) -> Result<Option<String>> {
        actor.require(Permission::ReadLoads)?;
        let feed = self.feed_for(actor, feed).await?;
        let dates = sqlx::query_scalar!(
            r#"SELECT DISTINCT business_date AS "date!" FROM loadgate.sent_loads
           WHERE feed_id = $1 AND vendor_key = $2 AND loadgate.counts(status) ORDER BY 1 DESC LIMIT $3"#,
            feed.id.0,
            vendor_key(vendor),
            rhythm::TELLING_DATES
        );
        Ok(rhythm::hint_for_missing_day(&feed.feed, &dates.fetch_all(&self.pool).await?))
    }

    /// The latest loads that stand under one vendor and day.
    pub async fn delivered_loads(&self, actor: &Actor, feed: &str, vendor: &str, date: NaiveDate) -> Result<Vec<Load>> {
        actor.require(Permission::ReadLoads)?;
        let found = sqlx::query_file_scalar!(
            "sql/deliveries/delivered_loads.sql",
            self.feed_for(actor, feed).await?.id.0,
            vendor_key(checked_text("vendor", vendor, limits::SLOT_TEXT_BYTES)?),
            checked_date("date", date)?,
            limits::PAGE_ITEMS
        );
        loads::find(&self.pool, Which::Ids(&ids(found.fetch_all(&self.pool).await?))).await
    }
}

/// Of one feed or all, each with its feed's name. As they stood at `moment`, or else now.
pub(super) async fn find(
    db: impl PgExecutor<'_>,
    feeds: &[String],
    from: NaiveDate,
    to: NaiveDate,
    moment: Option<DateTime<Utc>>,
) -> Result<Vec<(String, Delivery)>> {
    // One statement for all feeds, since planning it takes longer than running it for one.
    let found = sqlx::query_file!("sql/deliveries/find.sql", feeds, from, to, moment);
    Ok(found.map(|row| (row.name, row.delivery.0)).fetch_all(db).await?)
}
