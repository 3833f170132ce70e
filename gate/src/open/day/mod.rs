//! One business date across all feeds: can its number be trusted?

mod series;

use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_core::assure::day::{Day, DayLine, DayLoad, lines};
use loadgate_core::{Actor, LoadId, Permission, Scope, Status, Totals, vendor_key};
pub use series::{CHARTED_DAYS, Series};
use sqlx::PgConnection;

use super::deliveries;
use crate::db::types::{Sql, numbers};
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::{Result, Service, checked_date, feeds, reviews};

impl Service {
    /// As it stood at `moment`, or else now.
    pub async fn day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
        let scope = actor.require(Permission::Read)?;
        of(&mut *self.snapshot_of_few_days().await?, &scope, checked_date("date", date)?, moment).await
    }
}

pub(crate) async fn of(
    db: &mut PgConnection,
    feeds: &Scope,
    date: NaiveDate,
    moment: Option<DateTime<Utc>>,
) -> Result<Day> {
    let deliveries = deliveries::find(&mut *db, feeds, date..=date, moment, deliveries::Wanted::All).await?;
    let reviews = numbers(deliveries.iter().flat_map(|(_, delivery)| &delivery.open_reviews));
    let loads = sqlx::query_file_as!(
        DayLoad,
        "sql/open/day/loads_of_day.sql",
        date,
        moment,
        Status::CorrectionPending.as_str(),
        &reviews
    );
    let mut loads = loads.fetch_all(&mut *db).await?;
    loads.retain(|load| feeds.has(&load.feed));
    note_updates(db, &mut loads).await?;
    let mut lines = lines(&loads, &deliveries)?;
    lines.sort_by_key(DayLine::is_settled);

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.counts(loadgate.status_at(id, status, $1))
         AND feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE loadgate.is_among(name, $2)))",
        moment,
        feeds.names()
    );
    let held = sqlx::query!(
        r#"SELECT count(DISTINCT arrival_id) FILTER (WHERE is_certain) AS "certain!",
                  count(DISTINCT arrival_id) AS "all!"
           FROM loadgate.feeds feed, loadgate.quarantined_on(feed.id, $1, $1, $2) WHERE loadgate.is_among(name, $3)"#,
        date,
        moment,
        feeds.names()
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
