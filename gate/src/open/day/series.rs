//! What counts for one feed on the days up to a date.

use std::collections::BTreeMap;

use chrono::{DateTime, Days, NaiveDate, Utc};
use loadgate_core::{Actor, Amount, Permission};

use crate::{Result, Service, checked_date};

pub const CHARTED_DAYS: u64 = 28;

pub struct Series {
    /// Those with something that counts in these days.
    pub feeds: Vec<String>,
    pub feed: String,
    pub days_in_doubt: Vec<NaiveDate>,
    pub by_currency: BTreeMap<String, BTreeMap<NaiveDate, Amount>>,
}

impl Service {
    /// Of the `wanted` feed if it has something to show, else of the first that has.
    pub async fn series(
        &self,
        actor: &Actor,
        wanted: &str,
        date: NaiveDate,
        moment: Option<DateTime<Utc>>,
    ) -> Result<Option<Series>> {
        let scope = actor.require(Permission::Read)?;
        let before = checked_date("date", date)? - Days::new(CHARTED_DAYS);
        let feeds = sqlx::query!(
            "SELECT feed.id, name FROM loadgate.feeds feed, LATERAL (
                 SELECT FROM loadgate.loads WHERE feed_id = feed.id AND business_date > $1 AND business_date <= $2
                   AND row_count > 0
                   AND loadgate.counts_at(id, status, $3) ORDER BY business_date LIMIT 1) shown
             ORDER BY name",
            before,
            date,
            moment
        );
        let mut db = self.snapshot_of_few_days().await?;
        let mut feeds = feeds.fetch_all(&mut *db).await?;
        feeds.retain(|feed| scope.has(&feed.name));
        let Some(feed) = feeds.iter().find(|feed| feed.name == wanted).or(feeds.first()) else { return Ok(None) };
        let days = sqlx::query!(
            r#"SELECT key AS "currency!", business_date AS "date!", sum(value::numeric) AS "total!"
               FROM loadgate.loads, jsonb_each_text(totals)
               WHERE feed_id = $4 AND business_date > $1 AND business_date <= $2
                 AND loadgate.counts_at(id, status, $3)
               GROUP BY 1, 2"#,
            before,
            date,
            moment,
            feed.id
        );
        let mut by_currency: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let in_doubt = sqlx::query_file_scalar!("sql/open/deliveries/days_in_doubt.sql", feed.id, before, date, moment);
        let days = days.fetch_all(&mut *db).await?;
        let days_in_doubt = in_doubt.fetch_all(&mut *db).await?;
        for day in days {
            by_currency.entry(day.currency).or_default().insert(day.date, day.total.into());
        }
        Ok(Some(Series {
            feed: feed.name.clone(),
            feeds: feeds.into_iter().map(|feed| feed.name).collect(),
            by_currency,
            days_in_doubt,
        }))
    }
}
