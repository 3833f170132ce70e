//! Closed periods: their recorded totals, and the restatements that have changed them since.

use std::collections::BTreeSet;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sqlx::types::Json as Jsonb;
use sqlx::{AssertSqlSafe, PgConnection};

use super::feeds::{self, Versioned};
use super::loads::Load;
use super::reviews::Review;
use super::{Error, Result, Service, checked_date, checked_text};
use crate::db::change::Change;
use crate::db::feed_table::table;
use crate::db::identifier;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::feed::ColumnRole;
use crate::domain::ids::{LoadId, ReviewId};
use crate::domain::money::Totals;
use crate::limits;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Closing {
    pub from: NaiveDate,
    /// Included.
    pub to: NaiveDate,
    #[serde(default)]
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Period {
    pub id: i64,
    pub feed: String,
    pub from: NaiveDate,
    pub to: NaiveDate,
    /// What counted for its business dates when it was closed.
    pub totals: Totals,
    pub totals_now: Totals,
    pub comment: String,
    pub closed_by: String,
    pub closed_at: DateTime<Utc>,
    pub reopened_at: Option<DateTime<Utc>>,
    pub restatements: Vec<Restatement>,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Restatement {
    pub review_id: ReviewId,
    pub at: DateTime<Utc>,
    /// The period's totals once it was approved.
    pub totals: Totals,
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
            return Err(Error::Invalid("A period's last day cannot be before its first, or in the future.".to_owned()));
        }
        let overlap = sqlx::query!(
            "SELECT first_day, last_day FROM loadgate.periods WHERE feed_id = $1 AND reopened_at IS NULL AND first_day <= $3 AND last_day >= $2",
            feed_id.0,
            from,
            to
        );
        if let Some(closed) = overlap.fetch_optional(change.db()).await? {
            return Err(Error::Conflict(format!(
                "{} to {} is closed already. Choose days outside it.",
                closed.first_day, closed.last_day
            )));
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
        let after = json!({"period_id": id, "from": from, "to": to, "totals": period.totals, "comment": comment});
        change.record(Action::PeriodClosed, Subject::feed(&period.feed), Json::Null, after);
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
    find(db, Some(id)).await?.pop().ok_or_else(|| Error::NotFound(format!("There is no period {id}.")))
}

async fn find(db: &mut PgConnection, id: Option<i64>) -> Result<Vec<Period>> {
    let periods = sqlx::query_scalar!(
        r#"SELECT jsonb_build_object(
               'id', period.id, 'feed', feed.name, 'from', first_day, 'to', last_day, 'totals', totals,
               'totals_now', loadgate.counted_totals(feed.id, first_day, last_day), 'comment', comment,
               'closed_by', closer.name, 'closed_at', closed_at, 'reopened_at', reopened_at,
               'restatements', array(SELECT to_jsonb(restated) FROM loadgate.restatements restated WHERE period_id = period.id ORDER BY at)
           ) AS "period!: Jsonb<Period>"
           FROM loadgate.periods period
           JOIN loadgate.feeds feed ON feed.id = period.feed_id JOIN loadgate.users closer ON closer.id = period.closed_by
           WHERE $1::bigint IS NULL OR period.id = $1 ORDER BY last_day DESC, period.id DESC"#,
        id
    );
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
    let in_rows = date.map_or_else(|| "false".to_owned(), |date| {
        format!("EXISTS (SELECT FROM {} line WHERE load_id = load.id AND line.{} BETWEEN period.first_day AND period.last_day)", table(&feed.feed), identifier(&date.name))
    });
    let statement = format!(
        "SELECT load.id, period.id FROM unnest($2::bigint[], $3::date[]) AS load (id, day)
         JOIN loadgate.periods period ON period.feed_id = $1 AND period.reopened_at IS NULL AND period.first_day <= load.day
         WHERE load.day <= period.last_day OR {in_rows}"
    );
    Ok(sqlx::query_as(AssertSqlSafe(statement)).bind(feed.id).bind(ids).bind(dates).fetch_all(db).await?)
}

/// After the review's loads have moved.
pub(super) async fn note_restatements(change: &mut Change, review: &Review, outgoing: &[Load]) -> Result<()> {
    let feed = feeds::by_name(change.db(), &review.feed, None).await?;
    let touched = touched(change.db(), &feed, review.incoming().iter().chain(outgoing)).await?;
    for period in BTreeSet::from_iter(touched.into_iter().map(|(_, period)| period)) {
        let insert = sqlx::query_scalar!(
            "INSERT INTO loadgate.restatements (period_id, review_id, totals)
             SELECT id, $2, loadgate.counted_totals(feed_id, first_day, last_day) FROM loadgate.periods WHERE id = $1 RETURNING totals",
            period,
            review.id.0
        );
        let totals = insert.fetch_one(change.db()).await?;
        change.record(
            Action::PeriodRestated,
            review.subject(),
            Json::Null,
            json!({"period_id": period, "totals": totals}),
        );
    }
    Ok(())
}

pub(super) async fn reopen(change: &mut Change, review: &Review, period: &Period) -> Result<()> {
    sqlx::query!("UPDATE loadgate.periods SET reopened_at = loadgate.clock() WHERE id = $1", period.id)
        .execute(change.db())
        .await?;
    let state =
        |is_closed: bool| json!({"period_id": period.id, "from": period.from, "to": period.to, "closed": is_closed});
    change.record(Action::PeriodReopened, review.subject(), state(true), state(false));
    Ok(())
}
