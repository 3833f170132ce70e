//! What counts for some vendors on the days up to a date.

use std::collections::BTreeMap;

use chrono::{DateTime, Days, NaiveDate, Utc};
use loadgate_core::assure::day::DayLine;
use loadgate_core::{Actor, Amount, Permission, vendor_key};

use crate::{Result, Service, checked_date, scope};

pub const TREND_DAYS: u64 = 14;

/// By currency, and then by day.
pub type Trends = BTreeMap<String, BTreeMap<NaiveDate, Amount>>;

impl Service {
    /// One for each line. As it stood at `moment`, or else now.
    pub async fn trends(
        &self,
        actor: &Actor,
        lines: &[&DayLine],
        date: NaiveDate,
        moment: Option<DateTime<Utc>>,
    ) -> Result<Vec<Trends>> {
        let scope = actor.require(Permission::Read)?;
        lines.iter().try_for_each(|line| scope::check(&scope, &line.feed))?;
        let before = checked_date("date", date)? - Days::new(TREND_DAYS);
        let (feeds, vendors): (Vec<_>, Vec<_>) =
            lines.iter().map(|line| (line.feed.clone(), vendor_key(&line.vendor))).unzip();
        let days = sqlx::query_file!("sql/open/day/trends.sql", &feeds, &vendors, before, date, moment);
        let mut trends = vec![Trends::new(); lines.len()];
        for day in days.fetch_all(&self.pool).await? {
            trends[day.place as usize - 1].entry(day.currency).or_default().insert(day.date, day.total.into());
        }
        Ok(trends)
    }
}
