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

/// A file that names no date may be of the day on which it arrived, or of this many before.
const UNDATED_FILE_DAYS: i32 = 7;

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
    /// Quarantined files that nobody has acknowledged.
    pub open_quarantines: i64,
}

impl Service {
    /// By date, then vendor. A day that is not expected and got no file has no entry.
    pub async fn deliveries(&self, actor: &Actor, range: &DeliveryRange) -> Result<Vec<Delivery>> {
        Ok(self.deliveries_and_unplaced(actor, range).await?.0)
    }

    /// With how many unacknowledged quarantines may belong in the range, but name no vendor or no date.
    pub(super) async fn deliveries_and_unplaced(
        &self,
        actor: &Actor,
        range: &DeliveryRange,
    ) -> Result<(Vec<Delivery>, i64)> {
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
                      load.status = 'QUARANTINED' AND NOT EXISTS (SELECT FROM loadgate.acknowledgements WHERE load_id = load.id) AS "is_open!",
                      CASE WHEN load.status = 'QUARANTINED' THEN arrival.execution_date END AS execution_date,
                      CASE load.status WHEN 'ACCEPTED' THEN 'COUNTED' WHEN 'QUARANTINED' THEN 'QUARANTINED' ELSE 'AWAITING_REVIEW' END
                          AS "state!: DeliveryState"
               FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = load.arrival_id
               WHERE load.feed_id = $1 AND load.status IN ('ACCEPTED', 'CORRECTION_PENDING', 'QUARANTINED')
                 AND (load.business_date BETWEEN $2 AND $3
                      OR (load.status = 'QUARANTINED'
                          AND coalesce(arrival.execution_date >= $2, (arrival.received_at AT TIME ZONE 'UTC')::date BETWEEN $2 AND $3 + $4::int)))
                 AND (load.status <> 'QUARANTINED'
                      OR NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = arrival.id AND id > load.reading_id))
               ORDER BY load.id DESC"#,
            versioned.id.0,
            from,
            to,
            UNDATED_FILE_DAYS
        );
        let arrived = arrived.fetch_all(&self.pool).await?;
        let seen = sqlx::query!(
            r#"SELECT min(vendor) AS "vendor!", min(business_date) AS "first!" FROM loadgate.loads load
               WHERE feed_id = $1 AND vendor_key IS NOT NULL
                 AND (status NOT IN ('QUARANTINED', 'REJECTED', 'DUPLICATE_RETRY') OR reason = 'KEY_MISSING')
               GROUP BY vendor_key"#,
            versioned.id.0
        );
        let expected: Vec<(String, NaiveDate)> = match &feed.delivery.vendors {
            Some(listed) => listed.iter().map(|vendor| (canonical_text(vendor).into_owned(), from)).collect(),
            None => {
                seen.fetch_all(&self.pool).await?.into_iter().map(|seen| (seen.vendor, seen.first.max(from))).collect()
            }
        };

        let (mut entries, mut unplaced) = (BTreeMap::<(NaiveDate, String), Delivery>::new(), 0);
        let awaited = |vendor: &str, business_date: NaiveDate| {
            let due_at = feed.expect.deadline(business_date, lag_days);
            let state = if Utc::now() < due_at { DeliveryState::Due } else { DeliveryState::Missing };
            Delivery { vendor: vendor.to_owned(), business_date, state, due_at, arrival_id: None, open_quarantines: 0 }
        };
        // A file that could not be read names no vendor, but there may be only one.
        let only_vendor = feed.fixed_vendor().or(if let [(only, _)] = &expected[..] { Some(only) } else { None });
        for load in &arrived {
            let date = load.execution_date.map(|date| feed.business_date(date)).or(load.business_date);
            match (load.vendor.as_deref().or(only_vendor), date) {
                (_, Some(date)) if !(from..=to).contains(&date) => {}
                (Some(vendor), Some(date)) => {
                    let entry = entries.entry((date, vendor_key(vendor))).or_insert_with(|| awaited(vendor, date));
                    entry.open_quarantines += i64::from(load.is_open);
                    if load.state < entry.state {
                        (entry.state, entry.arrival_id) = (load.state, Some(ArrivalId(load.arrival_id)));
                    }
                }
                _ => unplaced += i64::from(load.is_open),
            }
        }
        for (vendor, first) in &expected {
            for date in first.iter_days().take_while(|date| *date <= to).filter(|&date| feed.expect.expects(date)) {
                entries.entry((date, vendor_key(vendor))).or_insert_with(|| awaited(vendor, date));
            }
        }
        Ok((entries.into_values().collect(), unplaced))
    }
}
