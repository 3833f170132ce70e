//! One business date across all feeds: can its number be trusted?

mod check;
mod trends;

use std::ops::Range;

pub use check::{DayCheck, DayQuestion, FeedDelivery};
use chrono::{DateTime, NaiveDate, Utc};
use itertools::Itertools;
use loadgate_core::assure::day::{Day, DayLine, DayLoad, lines};
use loadgate_core::{Actor, Permission, Scope, Totals, limits};

use sqlx::PgConnection;
pub use trends::{TREND_DAYS, Trends};

use super::deliveries;
use crate::db::types::Sql;
use crate::{Result, Service, checked_date, reviews};

impl Service {
    /// As it stood at `moment`, or else now. Only the lines that are `shown` say what their reviews would change.
    pub async fn day(
        &self,
        actor: &Actor,
        date: NaiveDate,
        moment: Option<DateTime<Utc>>,
        shown: Range<usize>,
    ) -> Result<Day> {
        let scope = actor.require(Permission::Read)?;
        of(self, &mut *self.snapshot_of_few_days().await?, &scope, checked_date("date", date)?, moment, shown).await
    }
}

pub(crate) async fn of(
    service: &Service,
    db: &mut PgConnection,
    feeds: &Scope,
    date: NaiveDate,
    moment: Option<DateTime<Utc>>,
    shown: Range<usize>,
) -> Result<Day> {
    let deliveries = deliveries::find(&mut *db, feeds, date..=date, moment).await?;
    let mut loads =
        sqlx::query_file_as!(DayLoad, "sql/open/day/loads_of_day.sql", date, moment).fetch_all(&mut *db).await?;
    loads.retain(|load| feeds.has(&load.feed));
    let mut lines = lines(&loads, &deliveries)?;
    lines.sort_by_key(DayLine::is_settled);
    let is_previewed = |line: &&mut DayLine| line.open_reviews.len() <= limits::PAGE_ITEMS as usize;
    let previewed = lines.iter_mut().skip(shown.start).take(shown.len()).filter(is_previewed).collect_vec();
    let mut open = Vec::new();
    for id in previewed.iter().flat_map(|line| &line.open_reviews).copied().unique().collect_vec() {
        let review = reviews::at(db, id, moment).await?;
        open.push((service.leading_way(db, &review).await?, review));
    }
    open.sort_by_key(|(_, review)| review.loads.iter().map(|load| load.arrival_id).max());
    let effects = open.iter().map(|(way, review)| review.effect_as(*way)).collect_vec();
    for line in previewed {
        line.preview(date, &effects)?;
    }

    let latest = sqlx::query_scalar!(
        "SELECT max(business_date) FROM loadgate.loads WHERE loadgate.counts_at(id, status, $1)
         AND feed_id = ANY (array(SELECT id FROM loadgate.feeds WHERE loadgate.is_among(name, $2)))",
        moment,
        feeds.names()
    );
    let held = sqlx::query_file!("sql/open/day/refused_files.sql", date, moment, feeds.names(), None::<&str>)
        .fetch_one(&mut *db)
        .await?;
    Ok(Day {
        lines,
        quarantined_files: held.certain,
        unplaced_quarantines: held.unplaced,
        latest_counted_date: latest.fetch_one(db).await?,
    })
}
