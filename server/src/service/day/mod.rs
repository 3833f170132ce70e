//! One business date across all feeds: can its number be trusted?

mod series;

use chrono::{DateTime, NaiveDate, Utc};
pub use loadgate_core::assure::day::{Day, DayLine};
use loadgate_core::assure::day::{DayLoad, lines};
pub use loadgate_core::assure::reliance::{Doubt, Trust};
use loadgate_core::{Actor, Permission, Status, Totals};
pub use series::{CHARTED_DAYS, Series};
use sqlx::PgConnection;

use super::{Result, Service, checked_date, deliveries};
use crate::db::types::Sql;

impl Service {
    /// As it stood at `moment`, or else now.
    pub async fn day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
        actor.require(Permission::Read)?;
        of(&mut *self.snapshot().await?, checked_date("date", date)?, moment).await
    }
}

pub(super) async fn of(db: &mut PgConnection, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
    let deliveries = deliveries::find(&mut *db, None, date, date, moment).await?;
    let mut lines = lines(&loads_of_day(db, date, moment).await?, &deliveries)?;
    lines.sort_by_key(DayLine::is_settled);

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.counts(loadgate.status_at(id, status, $1))",
        moment
    );
    let unplaced = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM loadgate.feeds feed, loadgate.quarantines_of(feed.id, $1, $1, $2)
           WHERE is_open AND (vendor IS NULL OR business_date IS NULL)"#,
        date,
        moment
    );
    let unplaced_quarantines = unplaced.fetch_one(&mut *db).await?;
    Ok(Day { lines, unplaced_quarantines, latest_counted_date: latest.fetch_one(db).await? })
}

/// What counts, the retries, and every pending load that would change them, oldest first.
async fn loads_of_day(db: &mut PgConnection, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Vec<DayLoad>> {
    let loads =
        sqlx::query_file_as!(DayLoad, "sql/day/loads_of_day.sql", date, moment, Status::CorrectionPending.as_str());
    Ok(loads.fetch_all(db).await?)
}
