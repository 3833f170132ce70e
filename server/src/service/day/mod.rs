//! One business date across all feeds: can its number be trusted?

mod series;

use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
pub use loadgate_core::assure::day::{Day, DayLine};
use loadgate_core::assure::day::{DayLoad, lines};
pub use loadgate_core::assure::reliance::{Doubt, Trust};
use loadgate_core::{Actor, LoadId, Permission, Status, Totals, vendor_key};
pub use series::{CHARTED_DAYS, Series};
use sqlx::PgConnection;

use super::{Result, Service, checked_date, deliveries};
use crate::db::types::{Sql, numbers};
use crate::service::loads::{self, Which};
use crate::service::{feeds, reviews};

impl Service {
    /// As it stood at `moment`, or else now.
    pub async fn day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
        actor.require(Permission::Read)?;
        of(&mut *self.snapshot_of_few_days().await?, &actor.feeds, checked_date("date", date)?, moment).await
    }
}

/// Of these feeds, or else all.
pub(super) async fn of(
    db: &mut PgConnection,
    feeds: &[String],
    date: NaiveDate,
    moment: Option<DateTime<Utc>>,
) -> Result<Day> {
    let deliveries = deliveries::find(&mut *db, feeds, date..=date, moment, deliveries::Wanted::All).await?;
    let reviews = numbers(deliveries.iter().flat_map(|(_, delivery)| &delivery.open_reviews));
    let loads = sqlx::query_file_as!(
        DayLoad,
        "sql/day/loads_of_day.sql",
        date,
        moment,
        Status::CorrectionPending.as_str(),
        &reviews
    );
    let mut loads = loads.fetch_all(&mut *db).await?;
    loads.retain(|load| feeds.is_empty() || feeds.contains(&load.feed));
    note_updates(db, &mut loads).await?;
    let mut lines = lines(&loads, &deliveries)?;
    lines.sort_by_key(DayLine::is_settled);

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.counts(loadgate.status_at(id, status, $1))
         AND feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE loadgate.is_among(name, $2)))",
        moment,
        feeds
    );
    let held = sqlx::query!(
        r#"SELECT count(DISTINCT arrival_id) FILTER (WHERE is_certain) AS "certain!",
                  count(DISTINCT arrival_id) AS "all!"
           FROM loadgate.feeds feed, loadgate.quarantined_on(feed.id, $1, $1, $2) WHERE loadgate.is_among(name, $3)"#,
        date,
        moment,
        feeds
    );
    let held = held.fetch_one(&mut *db).await?;
    Ok(Day {
        lines,
        quarantined_files: held.certain,
        unplaced_quarantines: held.all - held.certain,
        latest_counted_date: latest.fetch_one(db).await?,
    })
}

async fn note_updates(db: &mut PgConnection, loads: &mut [DayLoad]) -> Result<()> {
    let owner = |load: &DayLoad| (load.feed.clone(), vendor_key(&load.vendor));
    let updates =
        loads.iter().filter(|load| load.would_update).map(|load| (owner(load), LoadId(load.id))).into_group_map();
    for (whose, updates) in updates {
        let counted = loads.iter().filter(|load| load.status == Status::Accepted && owner(load) == whose);
        let counted: Vec<LoadId> = counted.map(|load| LoadId(load.id)).collect();
        let version = loads::find(&mut *db, Which::Ids(&updates[..1])).await?.pop().map(|load| load.feed_version);
        let feed = feeds::by_name(&mut *db, &whose.0, version).await?.feed;
        let mut giving_way = reviews::update::giving_way(db, &feed, &updates, &counted).await?;
        for load in loads.iter_mut() {
            load.updated = giving_way.remove(&LoadId(load.id)).unwrap_or(std::mem::take(&mut load.updated));
        }
    }
    Ok(())
}
