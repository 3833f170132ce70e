//! Closed periods: their recorded totals, and the restatements that have changed them since.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::manifest::Period;
use loadgate_core::review::effect::Effect;
use loadgate_core::{Act, Actor, Load, LoadId, Permission, Review, Scope, Subject};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json as Jsonb;
use sqlx::{AssertSqlSafe, PgConnection};

use super::{CloseRequest, FeedDays};
use crate::db::feed_table::{own_date, table};
use crate::db::types::numbers;
use crate::feeds::Versioned;
use crate::figures::totals;
use crate::operation::Change;
use crate::scope::Visible;
use crate::{Error, Result, Service, conflict, feeds, not_found};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Closing {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
    /// Close over the open items, and record them. The comment must say why.
    #[serde(default)]
    pub despite: bool,
    /// That of the checklist that you saw.
    pub version: Option<String>,
}

impl Service {
    /// A close of one feed. Where some of the days were closed already, it returns the first period that it adds.
    pub async fn close_period(&self, actor: &Actor, feed: &str, closing: &Closing) -> Result<Period> {
        let Closing { from, to, comment, despite, version } = closing.clone();
        let close = self
            .close(actor, &CloseRequest { from, to, comment, despite, version, feeds: vec![feed.to_owned()] })
            .await?;
        close
            .periods
            .into_iter()
            .min_by_key(|period| period.from)
            .ok_or_else(|| Error::internal("a close has no period"))
    }

    /// Latest first.
    pub async fn periods(&self, actor: &Actor) -> Result<Vec<Period>> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        Ok(within(&visible, find(&mut *self.pool.acquire().await?, None, None).await?))
    }
}

pub(crate) async fn one(db: &mut PgConnection, id: i64) -> Result<Period> {
    find(db, Some(id), None).await?.pop().ok_or_else(|| not_found!("There is no period {id}."))
}

pub(crate) async fn find(db: &mut PgConnection, id: Option<i64>, close: Option<i64>) -> Result<Vec<Period>> {
    let periods = sqlx::query_file_scalar!("sql/close/find.sql", id, close).fetch_all(&mut *db).await?;
    let mut periods: Vec<Period> = periods.into_iter().map(|period| period.0).collect();
    for period in periods.iter_mut().filter(|period| period.by_row_date) {
        period.totals_now = totals::of_feed(db, &period.feed, period.from, period.to).await?;
    }
    Ok(periods)
}

/// The feed must be locked.
pub(super) async fn close(
    change: &mut Change,
    actor: &Actor,
    (close_id, comment): (i64, &str),
    days: &FeedDays,
    blockers: Vec<Blocker>,
) -> Result<()> {
    let FeedDays { feed, from, to, totals } = days.clone();
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.periods (feed_id, first_day, last_day, totals, comment, closed_by, close_id,
         blockers, by_row_date)
         SELECT id, $2, $3, $4, $5, $6, $7, $8, true FROM loadgate.feeds WHERE name = $1 RETURNING id",
        feed,
        from,
        to,
        json!(totals),
        comment,
        actor.id.0,
        close_id,
        json!(blockers)
    );
    let period_id = insert.fetch_one(change.db()).await?;
    let comment = comment.to_owned();
    change.note(
        Subject::feed(&feed),
        Act::PeriodClosed { period_id, from, to, totals, comment, close_id: Some(close_id), blockers: Some(blockers) },
    );
    Ok(())
}

/// Each of these loads that has a closed date, with its period.
pub(crate) async fn touched(
    db: &mut PgConnection,
    feed: &Versioned,
    loads: impl Iterator<Item = &Load>,
) -> Result<Vec<(LoadId, i64)>> {
    touched_by(db, feed, &loads.filter_map(|load| Some((load.id, load.business_date?))).collect::<Vec<_>>()).await
}

/// By id and business date, since a new load has its rows before it is in the manifest.
pub(crate) async fn touched_by(
    db: &mut PgConnection,
    feed: &Versioned,
    loads: &[(LoadId, NaiveDate)],
) -> Result<Vec<(LoadId, i64)>> {
    let (ids, dates): (Vec<LoadId>, Vec<NaiveDate>) = loads.iter().copied().unzip();
    let in_rows = match feed.feed.has_loads_of_several_days() {
        true => format!(
            "EXISTS (SELECT FROM {} line WHERE load_id = load.id AND {} BETWEEN period.first_day
             AND period.last_day)",
            table(&feed.feed),
            own_date(&feed.feed)
        ),
        false => "false".to_owned(),
    };
    let statement = format!(
        "SELECT load.id, period.id FROM unnest($2::bigint[], $3::date[]) AS load (id, day)
         JOIN loadgate.periods period ON period.feed_id = $1
             AND period.reopened_at IS NULL
         WHERE load.day BETWEEN period.first_day AND period.last_day OR {in_rows}"
    );
    let touched: Vec<(i64, i64)> =
        sqlx::query_as(AssertSqlSafe(statement)).bind(feed.id.0).bind(numbers(&ids)).bind(dates).fetch_all(db).await?;
    Ok(touched.into_iter().map(|(load, period)| (LoadId(load), period)).collect())
}

/// After the review's loads have moved.
pub(crate) async fn note_restatements(change: &mut Change, review: &Review, effect: Effect<'_>) -> Result<()> {
    let feed = feeds::by_name(change.db(), &review.feed, None).await?;
    let touched = touched(change.db(), &feed, effect.loads()).await?;
    for period in BTreeSet::from_iter(touched.into_iter().map(|(_, period)| period)) {
        let totals = one(change.db(), period).await?.totals_now;
        sqlx::query!(
            "INSERT INTO loadgate.restatements (period_id, review_id, totals) VALUES ($1, $2, $3)",
            period,
            review.id.0,
            json!(totals)
        )
        .execute(change.db())
        .await?;
        change.note(review.subject(), Act::PeriodRestated { period_id: period, totals });
    }
    Ok(())
}

/// The feeds that reopening this period's close would reopen, in the order in which to lock them.
pub(crate) async fn feeds_of_close(db: &mut PgConnection, period: i64) -> Result<Vec<Versioned>> {
    let together =
        sqlx::query_file!("sql/close/together.sql", period).map(|other| other.feed).fetch_all(&mut *db).await?;
    let mut feeds = feeds::within(db, &Scope::Only(together)).await?;
    feeds.sort_by_key(|feed| feed.id);
    Ok(feeds)
}

pub(crate) async fn lock_close(change: &mut Change, period: i64) -> Result<()> {
    for feed in feeds_of_close(change.db(), period).await? {
        change.lock_feed(feed.id).await?;
    }
    Ok(())
}

pub(crate) async fn check_access(db: &mut PgConnection, scope: &Scope, period: i64) -> Result<()> {
    let sees_all = feeds_of_close(db, period).await?.iter().all(|own| scope.has(&own.feed.name));
    sees_all.then_some(()).ok_or_else(|| {
        conflict!("A close is reopened whole, and this one has feeds that you may not see. Ask someone who may.")
    })
}

/// The whole close, whose feeds must be locked.
pub(crate) async fn reopen(change: &mut Change, review: &Review, period: &Period) -> Result<()> {
    for own in sqlx::query_file!("sql/close/together.sql", period.id).fetch_all(change.db()).await? {
        sqlx::query!("UPDATE loadgate.periods SET reopened_at = loadgate.clock() WHERE id = $1", own.id)
            .execute(change.db())
            .await?;
        change.note(
            Subject { review_id: Some(review.id), ..Subject::feed(&own.feed) },
            Act::PeriodReopened { period_id: own.id, from: own.first_day, to: own.last_day, closed: false },
        );
    }
    Ok(())
}

pub(crate) fn within(visible: &Visible, mut periods: Vec<Period>) -> Vec<Period> {
    periods.retain(|period| visible.feeds.has(&period.feed));
    periods.iter_mut().for_each(|period| visible.abridge(&mut period.blockers));
    periods
}
