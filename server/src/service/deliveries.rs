//! For each vendor and business date: whether its file has come, and how it stands.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::{Error, Result, Service, checked_date, feeds};
use crate::domain::access::{Actor, Permission};
use crate::domain::codes::code;
use crate::domain::ids::ArrivalId;
use crate::domain::slot::vendor_key;
use crate::domain::value::canonical_text;
use crate::limits;

code!(
    /// Of several that apply, the first stands.
    DeliveryState, "SCREAMING_SNAKE_CASE" { Counted, AwaitingReview, Quarantined, Due, Missing }
);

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
}

impl Service {
    /// By date, then vendor. A day that is not expected and got no file has no entry.
    pub async fn deliveries(&self, actor: &Actor, range: &DeliveryRange) -> Result<Vec<Delivery>> {
        actor.require(Permission::ReadLoads)?;
        let (from, to) = (checked_date("first date", range.from)?, checked_date("last date", range.to)?);
        if !(0..limits::DELIVERY_DAYS).contains(&(to - from).num_days()) {
            return Err(Error::Invalid(format!(
                "`to` must be from 0 to {} days after `from`.",
                limits::DELIVERY_DAYS - 1
            )));
        }
        let versioned = feeds::by_name(&self.pool, &range.feed, None).await?;
        let (feed, lag_days) = (&versioned.feed, versioned.feed.delivery.lag_days);
        let arrived = sqlx::query!(
            r#"SELECT coalesce(load.vendor, arrival.stated_vendor) AS vendor, load.business_date, load.arrival_id,
                      CASE WHEN load.status = 'QUARANTINED' THEN arrival.execution_date END AS execution_date,
                      CASE load.status WHEN 'ACCEPTED' THEN 'COUNTED' WHEN 'QUARANTINED' THEN 'QUARANTINED' ELSE 'AWAITING_REVIEW' END
                          AS "state!: DeliveryState"
               FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
               WHERE load.feed_id = $1 AND load.status IN ('ACCEPTED', 'CORRECTION_PENDING', 'QUARANTINED')
                 AND (load.business_date BETWEEN $2 AND $3 OR (load.status = 'QUARANTINED' AND arrival.execution_date >= $2))
                 AND (load.status <> 'QUARANTINED'
                      OR NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = arrival.id AND id > load.reading_id))
               ORDER BY load.id DESC"#,
            versioned.id.0,
            from,
            to
        );
        let arrived = arrived.fetch_all(&self.pool).await?;
        let seen = sqlx::query!(
            r#"SELECT min(vendor) AS "vendor!", min(business_date) AS "first!" FROM loadgate.loads load
               WHERE feed_id = $1 AND vendor_key IS NOT NULL
                 AND (status IN ('ACCEPTED', 'CORRECTION_PENDING') OR reason = 'KEY_MISSING')
               GROUP BY vendor_key"#,
            versioned.id.0
        );
        let expected: Vec<(String, NaiveDate)> = match &feed.delivery.vendors {
            Some(listed) => listed.iter().map(|vendor| (canonical_text(vendor).into_owned(), from)).collect(),
            None => {
                seen.fetch_all(&self.pool).await?.into_iter().map(|seen| (seen.vendor, seen.first.max(from))).collect()
            }
        };

        let mut entries: BTreeMap<(NaiveDate, String), Delivery> = BTreeMap::new();
        let mut note =
            |vendor: &str, business_date: NaiveDate, state: Option<DeliveryState>, arrival_id: Option<ArrivalId>| {
                let due_at = feed.expect.deadline(business_date, lag_days);
                let state =
                    state.unwrap_or(if Utc::now() < due_at { DeliveryState::Due } else { DeliveryState::Missing });
                let new = Delivery { vendor: vendor.to_owned(), business_date, state, due_at, arrival_id };
                let entry = entries.entry((business_date, vendor_key(vendor))).or_insert_with(|| new.clone());
                if state < entry.state {
                    *entry = new;
                }
            };
        // A file that could not be read names no vendor, but there may be only one.
        let only_vendor = feed.fixed_vendor().or(if let [(only, _)] = &expected[..] { Some(only) } else { None });
        for load in &arrived {
            let date = load.execution_date.map(|date| feed.business_date(date)).or(load.business_date);
            if let (Some(vendor), Some(date)) =
                (load.vendor.as_deref().or(only_vendor), date.filter(|date| (from..=to).contains(date)))
            {
                note(vendor, date, Some(load.state), Some(ArrivalId(load.arrival_id)));
            }
        }
        for (vendor, first) in &expected {
            first
                .iter_days()
                .take_while(|date| *date <= to)
                .filter(|&date| feed.expect.expects(date))
                .for_each(|date| note(vendor, date, None, None));
        }
        Ok(entries.into_values().collect())
    }
}
