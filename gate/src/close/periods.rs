//! Closed periods: their recorded totals, and the restatements that have changed them since.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use loadgate_core::assure::blocker::Blocker;
use loadgate_core::manifest::Period;
use loadgate_core::review::effect::Effect;
use loadgate_core::{Act, Actor, Load, LoadId, Permission, Review, Scope, Subject, limits};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json as Jsonb;
use sqlx::{AssertSqlSafe, PgConnection};

use crate::db::feed_table::{own_date, table};
use crate::db::types::numbers;
use crate::feeds::Versioned;
use crate::figures::totals;
use crate::operation::Change;
use crate::scope::Visible;
use crate::{Result, Service, checked_date, checked_text, conflict, feeds, invalid, not_found};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Closing {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
}

impl Closing {
    pub(crate) fn check(&self, today: NaiveDate) -> Result<()> {
        let from = checked_date("first day", self.from)?;
        let to = checked_date("last day", self.to)?;
        // Somewhere it is tomorrow already.
        if from > to || (to - today).num_days() > 1 {
            return Err(invalid!("A period's last day cannot be before its first, or in the future."));
        }
        Ok(())
    }
}

impl Service {
    pub async fn close_period(&self, actor: &Actor, feed: &str, closing: &Closing) -> Result<Period> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = self.feed_in(&operation.scope, feed).await?;
        let today = self.now().await?.date_naive();
        closing.check(today)?;
        self.refresh_ties().await?;
        let mut period = operation
            .on_feed(&feed.feed.name, async |change, feed| {
                let blockers = crate::open::blockers::of_a_close(
                    change.db(),
                    &Scope::one(&feed.feed.name),
                    closing.from,
                    closing.to,
                )
                .await?;
                let id = close(change, actor, feed, closing, blockers, None).await?;
                one(change.db(), id).await
            })
            .await?;
        self.visible_in(&operation.scope).await?.abridge(&mut period.blockers);
        Ok(period)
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
pub(crate) async fn close(
    change: &mut Change,
    actor: &Actor,
    feed: &Versioned,
    closing: &Closing,
    blockers: Vec<Blocker>,
    close_id: Option<i64>,
) -> Result<i64> {
    let &Closing { from, to, .. } = closing;
    let name = &feed.feed.name;
    let comment = checked_text("comment", &closing.comment, limits::COMMENT_BYTES)?;
    let overlap = sqlx::query!(
        "SELECT first_day, last_day FROM loadgate.periods
         WHERE feed_id = $1 AND reopened_at IS NULL AND first_day <= $3 AND last_day >= $2",
        feed.id.0,
        from,
        to
    );
    if let Some(closed) = overlap.fetch_optional(change.db()).await? {
        return Err(conflict!(
            "{} to {} is closed already in {name}. Choose days outside it.",
            closed.first_day,
            closed.last_day
        ));
    }
    let totals = totals::of_feed(change.db(), name, from, to).await?;
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.periods
             (feed_id, first_day, last_day, totals, comment, closed_by, close_id, blockers, by_row_date)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, true) RETURNING id",
        feed.id.0,
        from,
        to,
        json!(totals),
        comment,
        actor.id.0,
        close_id,
        json!(blockers)
    );
    let period_id = insert.fetch_one(change.db()).await?;
    change.note(
        Subject::feed(name),
        Act::PeriodClosed { period_id, from, to, totals, comment: comment.into(), close_id, blockers: Some(blockers) },
    );
    Ok(period_id)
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
            "EXISTS (SELECT FROM {} line WHERE load_id = load.id AND {} BETWEEN period.first_day AND period.last_day)",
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

pub(crate) async fn reopen(change: &mut Change, review: &Review, period: &Period) -> Result<()> {
    sqlx::query!("UPDATE loadgate.periods SET reopened_at = loadgate.clock() WHERE id = $1", period.id)
        .execute(change.db())
        .await?;
    change.note(
        review.subject(),
        Act::PeriodReopened { period_id: period.id, from: period.from, to: period.to, closed: false },
    );
    Ok(())
}

pub(crate) fn within(visible: &Visible, mut periods: Vec<Period>) -> Vec<Period> {
    periods.retain(|period| visible.feeds.has(&period.feed));
    periods.iter_mut().for_each(|period| visible.abridge(&mut period.blockers));
    periods
}
