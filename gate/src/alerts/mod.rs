//! What needs a person. Alerts are worked out from the record, so they end when their cause does.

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
use loadgate_core::{Act, Actor, Load, LoadId, Permission, limits, on_one_line};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use crate::db::types::{Sql, from_sql, ids, numbers};
use crate::manifest::loads;
use crate::manifest::loads::Which;
use crate::paging::{Page, Paging};
use crate::scope::Visible;
use crate::{Result, Service, checked_reason, conflict, not_found};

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
    PublishBehind, ControlWeakened, ChannelFailing,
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

    /// The latest loads that an alert of unusual volume is about.
    pub async fn unusual_loads(&self, alert: &Alert) -> Result<Vec<Load>> {
        let ids = alert
            .subjects
            .iter()
            .rev()
            .take(limits::PAGE_ITEMS as usize)
            .filter(|_| alert.kind == AlertKind::UnusualVolume)
            .filter_map(|id| id.parse().ok());
        loads::find(&self.pool, Which::Ids(&ids.map(LoadId).collect::<Vec<_>>())).await
    }

    /// By load, so that one that came after the person looked is not taken as seen.
    pub async fn acknowledge_volumes(&self, actor: &Actor, loads: &[LoadId], comment: &str) -> Result<()> {
        let operation = self.operation(actor, Permission::Decide)?;
        for id in loads.iter().filter(|_| actor.is_limited()) {
            self.load(actor, *id).await?;
        }
        let comment = checked_reason("the volume is right", comment)?;
        operation
            .run(async |change| {
                let noted = sqlx::query_scalar!(
                    r#"INSERT INTO loadgate.acknowledgements (load_id, user_id, comment)
               SELECT load_id, $2, $3 FROM loadgate.unusual_volumes WHERE load_id = ANY ($1) ORDER BY load_id
               ON CONFLICT DO NOTHING RETURNING load_id AS "id!""#,
                    &numbers(loads),
                    actor.id.0,
                    comment
                );
                let noted = ids(noted.fetch_all(change.db()).await?);
                if noted.is_empty() {
                    return Err(conflict!(
                        "That is not a load of unusual volume, or it has been acknowledged already."
                    ));
                }
                for load in loads::find(change.db(), Which::Ids(&noted)).await? {
                    change.note(load.subject(), Act::VolumeAcknowledged { comment: comment.into() });
                }
                Ok(())
            })
            .await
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
