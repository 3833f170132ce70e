//! Home's question, as a pipeline asks it: of one vendor, one feed or all.

use chrono::NaiveDate;
use loadgate_core::assure::delivery::Delivery;
use loadgate_core::assure::reliance::Trust;
use loadgate_core::{Actor, Permission, Standing, vendor_key};
use serde::{Deserialize, Serialize};

use crate::open::deliveries;
use crate::{Result, Service, checked_date, checked_vendor_key};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DayQuestion {
    /// By default all
    pub feed: Option<String>,
    pub vendor: Option<String>,
    /// The business date
    pub date: NaiveDate,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct DayCheck {
    pub trust: Trust,
    /// Nothing came, and nothing should have: the calendar leaves the day out, or it is proven quiet.
    pub is_day_off: bool,
    pub items: Vec<FeedDelivery>,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct FeedDelivery {
    pub feed: String,
    #[serde(flatten)]
    pub delivery: Delivery,
}

impl DayCheck {
    /// An open review goes before all else that is wrong, since waiting may help.
    pub fn standing(&self) -> Standing {
        match self.trust {
            Trust::Reliable => Standing::Counted,
            _ if self.is_day_off => Standing::Counted,
            _ if self.items.iter().any(|own| !own.delivery.open_reviews.is_empty()) => Standing::AwaitingReview,
            _ => Standing::NotCounted,
        }
    }
}

impl Service {
    pub async fn check_day(&self, actor: &Actor, question: &DayQuestion) -> Result<DayCheck> {
        let feeds = self.one_or_all(&actor.require(Permission::ReadLoads)?, question.feed.as_deref()).await?;
        let date = checked_date("date", question.date)?;
        let vendor = question.vendor.as_deref().map(checked_vendor_key).transpose()?;
        let mut db = self.snapshot().await?;
        let mut found = deliveries::find(&mut *db, &feeds, date..=date, None).await?;
        found.retain(|(_, delivery)| vendor.as_ref().is_none_or(|key| *key == vendor_key(&delivery.vendor)));
        let held = sqlx::query_file!(
            "sql/open/day/refused_files.sql",
            date,
            None::<chrono::DateTime<chrono::Utc>>,
            feeds.names(),
            vendor
        );
        let held = held.fetch_one(&mut *db).await?;
        let trust = Trust::of(found.iter().map(|(_, delivery)| delivery), held.certain + held.unplaced > 0);
        let is_day_off = trust == Trust::NothingExpected
            && sqlx::query_file_scalar!("sql/open/day/is_day_off.sql", feeds.names(), date, vendor)
                .fetch_one(&mut *db)
                .await?;
        let items = found.into_iter().map(|(feed, delivery)| FeedDelivery { feed, delivery }).collect();
        Ok(DayCheck { trust, is_day_off, items })
    }
}
