//! Messages about open items, and about the installation. Alerts are worked out from the record, so they end when their cause does.

mod cause;
mod causes;
mod digest;
mod gauges;
mod missing;
pub mod outbox;
mod sweep;

use std::time::Duration;

use chrono::{DateTime, NaiveTime, Utc};
use chrono_tz::Tz;
use loadgate_core::codes::code;
use loadgate_core::limits::INBOX_ERROR_CHARS;
use loadgate_core::{Actor, Permission, on_one_line};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use crate::db::types::{Sql, from_sql};
use crate::paging::{Page, Paging};
use crate::scope::Visible;
use crate::{Result, Service, not_found};

code!(AlertKind, "SCREAMING_SNAKE_CASE" {
    ReviewOpen,
    ReviewOverdue,
    Quarantine,
    KeyMissing,
    WaiverEnding,
    DeliveryMissing,
    UnusualVolume,
    RetryStorm,
    InboxFailing,
    BalanceBreak,
    TieBroken,
    PublishBehind, ControlWeakened, ChannelFailing, LeftOut,
    #[serde(other)] Unknown,
});

from_sql!(AlertKind => |code: String| code.parse()?);

/// `[alerts]` in the server's configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct AlertSettings {
    pub review_hours: u16,
    pub waiver_days: u16,
    pub storm_retries: u16,
    pub digest_at: NaiveTime,
    pub timezone: Tz,
}

impl Default for AlertSettings {
    fn default() -> Self {
        let digest_at = NaiveTime::MIN + chrono::TimeDelta::minutes(7 * 60 + 30);
        Self { review_hours: 24, waiver_days: 3, storm_retries: 5, digest_at, timezone: Tz::UTC }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Alert {
    pub id: i64,
    pub kind: AlertKind,
    pub feed: String,
    /// How many files, reviews or deliveries it stands for.
    pub count: i64,
    pub title: String,
    pub detail: String,
    /// Review ids, load ids, vendors, or dates with their vendors, by its kind.
    pub subjects: Vec<String>,
    pub opened_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct AlertFilter {
    /// Those that have ended, instead of the open ones.
    #[serde(default)]
    pub ended: bool,
}

impl Service {
    /// Newest first.
    pub async fn alerts(&self, actor: &Actor, filter: AlertFilter, paging: Paging) -> Result<Page<Alert>> {
        let scope = actor.require(Permission::Read)?;
        let visible = self.visible_in(&scope).await?;
        let alerts =
            find(&self.pool, &visible, Some(filter.ended), paging.after.unwrap_or(i64::MAX), paging.fetch_limit()?);
        paging.page(alerts.await?, |alert| alert.id)
    }

    pub async fn alert(&self, actor: &Actor, id: i64) -> Result<Alert> {
        let scope = actor.require(Permission::Read)?;
        one(&self.pool, &self.visible_in(&scope).await?, id).await
    }

    pub async fn open_alert_count(&self, actor: &Actor) -> Result<i64> {
        let Ok(scope) = actor.require(Permission::Read) else { return Ok(0) };
        let Visible { feeds, hidden_ties } = self.visible_in(&scope).await?;
        let count = sqlx::query_scalar!(
            r#"SELECT count(*) AS "count!" FROM loadgate.alerts_within($1, $2) WHERE ended_at IS NULL"#,
            feeds.names(),
            &hidden_ties
        );
        Ok(count.fetch_one(&self.pool).await?)
    }

    /// How a poll went. Without another within `valid_for`, a fault is forgotten.
    pub async fn note_poll(
        &self,
        feed: &str,
        source: &str,
        machine: &str,
        error: Option<&str>,
        valid_for: Duration,
    ) -> Result<()> {
        let error = error.map(|error| on_one_line(error).chars().take(INBOX_ERROR_CHARS).collect::<String>());
        sqlx::query_file!("sql/alerts/note_poll.sql", feed, source, machine, error, valid_for.as_secs_f64())
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

async fn one(db: impl PgExecutor<'_>, visible: &Visible, id: i64) -> Result<Alert> {
    let found = find(db, visible, None, id.saturating_add(1), 1).await?.pop().filter(|alert| alert.id == id);
    found.ok_or_else(|| not_found!("There is no alert {id}."))
}

async fn find(
    db: impl PgExecutor<'_>,
    visible: &Visible,
    ended: Option<bool>,
    before: i64,
    limit: i64,
) -> Result<Vec<Alert>> {
    let alerts = sqlx::query_as!(
        Alert,
        r#"SELECT id, kind AS "kind: Sql<AlertKind>", feed, count, title, detail, subjects, opened_at, ended_at
           FROM loadgate.alerts WHERE id IN (SELECT id FROM loadgate.alerts_within($4, $5))
             AND id < $2 AND ($1::boolean IS NULL OR (ended_at IS NOT NULL) = $1) ORDER BY id DESC LIMIT $3"#,
        ended,
        before,
        limit,
        visible.feeds.names(),
        &visible.hidden_ties
    );
    Ok(alerts.fetch_all(db).await?)
}
