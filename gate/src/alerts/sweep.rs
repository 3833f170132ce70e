//! Brings the alerts in line with their causes, and writes the messages in the same transaction.

use loadgate_core::limits::MESSAGE_SUBJECTS;
use loadgate_core::{Scope, on_one_line};
use serde_json::json;
use sqlx::PgConnection;

use super::cause::Cause;
use super::outbox::Topic;
use super::{AlertSettings, causes, digest, outbox};
use crate::scope::Visible;
use crate::{Result, Service};

/// News of one alert goes out at once this often, and after that with a pause, so that an import is no flood.
const PROMPT_MESSAGES: i32 = 3;
const PAUSE_MINUTES: i32 = 15;

impl Service {
    /// Servers take turns.
    pub async fn sweep(&self, settings: &AlertSettings) -> Result<()> {
        if let Err(error) = self.refresh_ties().await {
            tracing::error!(%error, "the ties could not be worked out, so their alerts may be behind");
        }
        let mut db = self.pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        sqlx::query!("LOCK loadgate.alerts IN SHARE ROW EXCLUSIVE MODE").execute(&mut *db).await?;
        let mut standing = Vec::new();
        for cause in causes::all(&mut db, settings).await? {
            standing.push(raise(&mut db, &cause).await?);
        }
        let ended = sqlx::query_scalar!(
            "UPDATE loadgate.alerts SET ended_at = loadgate.clock() WHERE ended_at IS NULL AND id <> ALL ($1)
             RETURNING id",
            &standing
        );
        for id in ended.fetch_all(&mut *db).await? {
            tell(&mut db, "alert.ended", id).await?;
        }
        // What has been mended is news again if it comes back.
        sqlx::query!(
            "UPDATE loadgate.alerts SET told = array(SELECT unnest(told) INTERSECT SELECT unnest(subjects))
             WHERE ended_at IS NULL AND EXISTS (SELECT unnest(told) EXCEPT SELECT unnest(subjects))"
        )
        .execute(&mut *db)
        .await?;
        let news = sqlx::query!(
            "UPDATE loadgate.alerts SET told = subjects, told_times = told_times + 1, told_at = loadgate.clock()
             WHERE ended_at IS NULL AND EXISTS (SELECT unnest(subjects) EXCEPT SELECT unnest(told))
               AND (told_times < $1 OR told_at <= loadgate.clock() - make_interval(mins => $2))
             RETURNING id, told_times",
            PROMPT_MESSAGES,
            PAUSE_MINUTES
        );
        for alert in news.fetch_all(&mut *db).await? {
            tell(&mut db, if alert.told_times == 1 { "alert.opened" } else { "alert.updated" }, alert.id).await?;
        }
        digest::write_if_due(self, &mut db, settings).await?;
        Ok(db.commit().await?)
    }
}

/// Returns its alert's id. An upsert would use up an id each time.
async fn raise(db: &mut PgConnection, cause: &Cause) -> Result<i64> {
    let id = sqlx::query_file_scalar!(
        "sql/alerts/raise.sql",
        cause.kind.as_str(),
        cause.feed,
        cause.variant,
        cause.count,
        on_one_line(&cause.title),
        on_one_line(&cause.detail),
        &cause.subjects
    );
    Ok(id.fetch_one(db).await?)
}

async fn tell(db: &mut PgConnection, kind: &str, id: i64) -> Result<()> {
    let mut alert = super::one(&mut *db, &Visible::whole(Scope::All), id).await?;
    alert.subjects.truncate(MESSAGE_SUBJECTS);
    let (title, text) = match alert.ended_at {
        Some(_) => (format!("Ended in {}: {}", alert.feed, alert.title), "Its cause has ended.".to_owned()),
        None => (format!("{}: {}", alert.feed, alert.title), alert.detail.clone()),
    };
    outbox::write(
        db,
        (Topic::Alerts, &alert.feed),
        kind,
        json!({"title": title, "text": text, "path": format!("/alerts/{id}"), "alert": alert}),
    )
    .await
}
