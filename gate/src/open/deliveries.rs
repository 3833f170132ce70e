//! For each vendor and business date: whether its file has come, and how it stands.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_core::assure::delivery::{Delivery, DeliveryState};
use loadgate_core::assure::item::OpenKind;
use loadgate_core::assure::rhythm;
use loadgate_core::{Actor, Load, Permission, Scope, limits, vendor_key};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use crate::db::types::{Sql, ids};
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::{Result, Service, checked_date, checked_text, invalid};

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

    /// Each with its feed's name.
    pub async fn deliveries_by_feed(
        &self,
        actor: &Actor,
        feed: Option<&str>,
        from: NaiveDate,
        to: NaiveDate,
    ) -> Result<Vec<(String, Delivery)>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let from = checked_date("first date", from)?;
        let to = checked_date("last date", to)?;
        if !(0..limits::DELIVERY_DAYS).contains(&(to - from).num_days()) {
            return Err(invalid!("`to` must be from 0 to {} days after `from`.", limits::DELIVERY_DAYS - 1));
        }
        find(&self.pool, &self.one_or_all(&scope, feed).await?, from..=to, None).await
    }

    pub(crate) async fn one_or_all(&self, scope: &Scope, feed: Option<&str>) -> Result<Scope> {
        Ok(match feed {
            Some(name) => Scope::one(&self.feed_in(scope, name).await?.feed.name),
            None => scope.clone(),
        })
    }

    /// The first `count` vendors of one feed or all, each with its feed's name and its days. Those in doubt go first, and
    /// once there are enough of them, the other feeds are not looked at.
    pub async fn calendar(
        &self,
        actor: &Actor,
        feed: Option<&str>,
        days: RangeInclusive<NaiveDate>,
        count: usize,
    ) -> Result<Vec<(String, Vec<Delivery>)>> {
        let scope = actor.require(Permission::Read)?;
        checked_date("first date", *days.start())?;
        let scope = self.one_or_all(&scope, feed).await?;
        let feeds = self.all_feed_names().await?.into_iter().filter(|feed| scope.has(feed));
        let mut db = self.snapshot_of_few_days().await?;
        let mut in_doubt = Vec::new();
        let mut in_order = Vec::new();
        for feed in feeds {
            if in_doubt.len() >= count {
                break;
            }
            let found = find(&mut *db, &Scope::one(&feed), days.clone(), None).await?;
            let vendors =
                found.into_iter().map(|(_, delivery)| (vendor_key(&delivery.vendor), delivery)).into_group_map();
            for (_, days) in BTreeMap::from_iter(vendors) {
                let is_in_doubt = days.iter().flat_map(|day| &day.doubts).any(|doubt| *doubt != OpenKind::Due);
                if is_in_doubt { &mut in_doubt } else { &mut in_order }.push((feed.clone(), days));
            }
        }
        Ok(in_doubt.into_iter().chain(in_order).take(count).collect())
    }

    /// For a missing day: the setting that would suit the vendor's habit better.
    pub async fn rhythm_hint(&self, actor: &Actor, feed: &str, vendor: &str) -> Result<Option<String>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let feed = self.feed_in(&scope, feed).await?;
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
        let scope = actor.require(Permission::ReadLoads)?;
        let found = sqlx::query_file_scalar!(
            "sql/open/deliveries/delivered_loads.sql",
            self.feed_in(&scope, feed).await?.id.0,
            vendor_key(checked_text("vendor", vendor, limits::SLOT_TEXT_BYTES)?),
            checked_date("date", date)?,
            limits::PAGE_ITEMS
        );
        loads::find(&self.pool, Which::Ids(&ids(found.fetch_all(&self.pool).await?))).await
    }
}

/// Each with its feed's name. As they stood at `moment`, or else now.
pub(crate) async fn find(
    db: impl PgExecutor<'_>,
    feeds: &Scope,
    days: RangeInclusive<NaiveDate>,
    moment: Option<DateTime<Utc>>,
) -> Result<Vec<(String, Delivery)>> {
    // One statement for all feeds, since planning it takes longer than running it for one.
    let found = sqlx::query_file!("sql/open/deliveries/find.sql", feeds.names(), days.start(), days.end(), moment);
    let found = found.map(|row| {
        let delivery = Delivery {
            vendor: row.vendor,
            business_date: row.business_date,
            state: row.state.0,
            due_at: row.due_at,
            arrival_id: row.arrival_id.map(Into::into),
            open_quarantines: row.open_quarantines,
            is_reliable: row.doubts.0.is_empty(),
            doubts: row.doubts.0,
            open_reviews: ids(row.open_reviews),
            unusual_loads: row.unusual_loads,
            left_out: ids(row.left_out),
            is_open: row.is_open,
            follows_on: row.follows_on,
            is_quiet: row.is_quiet,
        };
        (row.name, delivery)
    });
    Ok(found.fetch_all(db).await?)
}
