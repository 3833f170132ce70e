//! Closed periods: their recorded totals, and the restatements that have changed them since.

use std::collections::BTreeSet;

use chrono::NaiveDate;
pub use loadgate_core::manifest::{Period, Restatement};
use loadgate_core::review::proposal::Effect;
use loadgate_core::{Act, Actor, ColumnRole, Load, LoadId, Permission, Review, Subject, Totals, limits};
use serde::{Deserialize, Serialize};
use sqlx::types::Json as Jsonb;
use sqlx::{AssertSqlSafe, PgConnection};

use super::feeds::{self, Versioned};
use super::{Result, Service, checked_date, checked_text, conflict, invalid, not_found};
use crate::db::change::Change;
use crate::db::feed_table::table;
use crate::db::identifier;
use crate::db::types::{Sql, numbers};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Closing {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
}

impl Service {
    pub async fn close_period(&self, actor: &Actor, feed: &str, closing: &Closing) -> Result<Period> {
        actor.require(Permission::Decide)?;
        let today = self.now().await?.date_naive();
        let (mut change, feed_id) = self.lock_feed_named(actor, feed).await?;
        let (from, to) = (checked_date("first day", closing.from)?, checked_date("last day", closing.to)?);
        let comment = checked_text("comment", &closing.comment, limits::COMMENT_BYTES)?;
        // Somewhere it is tomorrow already.
        if from > to || (to - today).num_days() > 1 {
            return Err(invalid!("A period's last day cannot be before its first, or in the future."));
        }
        let overlap = sqlx::query!(
            "SELECT first_day, last_day FROM loadgate.periods WHERE feed_id = $1 AND reopened_at IS NULL
               AND first_day <= $3 AND last_day >= $2",
            feed_id.0,
            from,
            to
        );
        if let Some(closed) = overlap.fetch_optional(change.db()).await? {
            return Err(conflict!(
                "{} to {} is closed already. Choose days outside it.",
                closed.first_day,
                closed.last_day
            ));
        }
        let insert = sqlx::query_scalar!(
            "INSERT INTO loadgate.periods (feed_id, first_day, last_day, totals, comment, closed_by)
             VALUES ($1, $2, $3, loadgate.counted_totals($1, $2, $3), $4, $5) RETURNING id",
            feed_id.0,
            from,
            to,
            comment,
            actor.id.0
        );
        let id = insert.fetch_one(change.db()).await?;
        let period = one(change.db(), id).await?;
        let closed =
            Act::PeriodClosed { period_id: id, from, to, totals: period.totals.clone(), comment: comment.into() };
        change.note(Subject::feed(&period.feed), closed);
        change.commit().await?;
        Ok(period)
    }

    /// Latest first.
    pub async fn periods(&self, actor: &Actor) -> Result<Vec<Period>> {
        actor.require(Permission::Read)?;
        find(&mut *self.pool.acquire().await?, None).await
    }
}

pub(super) async fn one(db: &mut PgConnection, id: i64) -> Result<Period> {
    find(db, Some(id)).await?.pop().ok_or_else(|| not_found!("There is no period {id}."))
}

async fn find(db: &mut PgConnection, id: Option<i64>) -> Result<Vec<Period>> {
    let periods = sqlx::query_file_scalar!("sql/periods/find.sql", id);
    Ok(periods.fetch_all(db).await?.into_iter().map(|period| period.0).collect())
}

/// Each of these loads that has a closed date, with its period.
pub(super) async fn touched(
    db: &mut PgConnection,
    feed: &Versioned,
    loads: impl Iterator<Item = &Load>,
) -> Result<Vec<(LoadId, i64)>> {
    touched_by(db, feed, &loads.filter_map(|load| Some((load.id, load.business_date?))).collect::<Vec<_>>()).await
}

/// By id and business date, since a new load has its rows before it is in the manifest.
pub(super) async fn touched_by(
    db: &mut PgConnection,
    feed: &Versioned,
    loads: &[(LoadId, NaiveDate)],
) -> Result<Vec<(LoadId, i64)>> {
    let (ids, dates): (Vec<LoadId>, Vec<NaiveDate>) = loads.iter().copied().unzip();
    // Only a batch's rows can be older than their load's business date.
    let date = feed.feed.column_with(ColumnRole::Date).filter(|date| !feed.feed.delivery.slot.holds(date.role));
    let in_rows = date.map_or_else(
        || "false".to_owned(),
        |date| {
            format!(
                "EXISTS (SELECT FROM {} line
                    WHERE load_id = load.id AND line.{} BETWEEN period.first_day AND period.last_day)",
                table(&feed.feed),
                identifier(&date.name)
            )
        },
    );
    let statement = format!(
        "SELECT load.id, period.id FROM unnest($2::bigint[], $3::date[]) AS load (id, day)
         JOIN loadgate.periods period ON period.feed_id = $1
             AND period.reopened_at IS NULL AND period.first_day <= load.day
         WHERE load.day <= period.last_day OR {in_rows}"
    );
    let touched: Vec<(i64, i64)> =
        sqlx::query_as(AssertSqlSafe(statement)).bind(feed.id.0).bind(numbers(&ids)).bind(dates).fetch_all(db).await?;
    Ok(touched.into_iter().map(|(load, period)| (LoadId(load), period)).collect())
}

/// After the review's loads have moved.
pub(super) async fn note_restatements(change: &mut Change, review: &Review, effect: Effect<'_>) -> Result<()> {
    let feed = feeds::by_name(change.db(), &review.feed, None).await?;
    let touched = touched(change.db(), &feed, effect.loads()).await?;
    for period in BTreeSet::from_iter(touched.into_iter().map(|(_, period)| period)) {
        let insert = sqlx::query_scalar!(
            r#"INSERT INTO loadgate.restatements (period_id, review_id, totals)
               SELECT id, $2, loadgate.counted_totals(feed_id, first_day, last_day) FROM loadgate.periods
               WHERE id = $1 RETURNING totals AS "totals: Sql<Totals>""#,
            period,
            review.id.0
        );
        let totals = insert.fetch_one(change.db()).await?.0;
        change.note(review.subject(), Act::PeriodRestated { period_id: period, totals });
    }
    Ok(())
}

pub(super) async fn reopen(change: &mut Change, review: &Review, period: &Period) -> Result<()> {
    sqlx::query!("UPDATE loadgate.periods SET reopened_at = loadgate.clock() WHERE id = $1", period.id)
        .execute(change.db())
        .await?;
    change.note(
        review.subject(),
        Act::PeriodReopened { period_id: period.id, from: period.from, to: period.to, closed: false },
    );
    Ok(())
}
