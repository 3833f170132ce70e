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
use crate::db::types::{Sql, numbers};

impl Service {
    /// As it stood at `moment`, or else now.
    pub async fn day(&self, actor: &Actor, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
        actor.require(Permission::Read)?;
        of(&mut *self.snapshot().await?, checked_date("date", date)?, moment).await
    }
}

pub(super) async fn of(db: &mut PgConnection, date: NaiveDate, moment: Option<DateTime<Utc>>) -> Result<Day> {
    let deliveries = deliveries::find(&mut *db, None, date, date, moment).await?;
    let reviews = numbers(deliveries.iter().flat_map(|(_, delivery)| &delivery.open_reviews));
    let loads = sqlx::query_file_as!(
        DayLoad,
        "sql/day/loads_of_day.sql",
        date,
        moment,
        Status::CorrectionPending.as_str(),
        &reviews
    );
    let mut lines = lines(&loads.fetch_all(&mut *db).await?, &deliveries)?;
    lines.sort_by_key(DayLine::is_settled);

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.counts(loadgate.status_at(id, status, $1))",
        moment
    );
    let held = sqlx::query!(
        r#"SELECT count(DISTINCT arrival_id) FILTER (WHERE is_certain) AS "certain!", count(DISTINCT arrival_id) AS "all!"
           FROM loadgate.feeds feed, loadgate.quarantined_on(feed.id, $1, $1, $2)"#,
        date,
        moment
    );
    let held = held.fetch_one(&mut *db).await?;
    Ok(Day {
        lines,
        quarantined_files: held.certain,
        unplaced_quarantines: held.all - held.certain,
        latest_counted_date: latest.fetch_one(db).await?,
    })
}
