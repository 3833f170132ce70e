//! What inboxes have taken, and what they saw when they last looked.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use chrono::{DateTime, Utc};
use loadgate_connectors::source::listing::LeftFile;
use loadgate_core::{Actor, Digest, Permission, limits, on_one_line};
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::{Result, Service};

/// One version of a file in a source.
#[derive(Serialize)]
pub struct Seen<'a> {
    pub key: &'a str,
    pub feed: &'a str,
    pub source: &'a str,
    pub place: &'a str,
    pub name: &'a str,
    pub modified: DateTime<Utc>,
    pub marked: Option<DateTime<Utc>>,
}

#[derive(Default)]
pub struct Known {
    /// Those that have been taken.
    pub keys: HashSet<String>,
    /// By name, when the marker of the version that was last taken had been written.
    pub markers: HashMap<String, DateTime<Utc>>,
}

pub struct Look<'a> {
    pub feed: &'a str,
    pub source: &'a str,
    pub machine: &'a str,
    pub error: Option<&'a str>,
    pub left: &'a [LeftFile],
    pub valid_for: Duration,
}

/// An inbox, as one server last saw it.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct InboxState {
    pub feed: String,
    pub source: String,
    pub machine: String,
    pub looked_at: DateTime<Utc>,
    /// False once that server has stopped looking.
    pub is_watched: bool,
    /// The last look failed. `error` stays after that.
    pub is_failing: bool,
    pub error: Option<String>,
    pub error_at: Option<DateTime<Utc>>,
    pub last_arrival_id: Option<i64>,
    pub last_filename: Option<String>,
    pub last_received_at: Option<DateTime<Utc>>,
    /// The first hundred.
    pub left_files: Vec<LeftFile>,
    pub left_count: i64,
}

impl Service {
    pub async fn inboxes(&self, actor: &Actor) -> Result<Vec<InboxState>> {
        let scope = actor.require(Permission::Read)?;
        Ok(sqlx::query_file_scalar!("sql/intake/inboxes/states.sql")
            .fetch_all(&self.pool)
            .await?
            .into_iter()
            .map(|state| state.0)
            .filter(|state| scope.has(&state.feed))
            .collect())
    }

    pub async fn known_to_inbox(&self, feed: &str, source: &str, place: &str, keys: &[String]) -> Result<Known> {
        let noted = sqlx::query_scalar!("SELECT key FROM loadgate.inbox_files WHERE key = ANY ($1)", keys)
            .fetch_all(&self.pool)
            .await?;
        let markers = sqlx::query!(
            r#"SELECT name, marked AS "marked!" FROM loadgate.inbox_files
               WHERE (feed, source, place) = ($1, $2, $3) AND marked IS NOT NULL ORDER BY id"#,
            feed,
            source,
            place
        );
        let markers = markers.fetch_all(&self.pool).await?.into_iter().map(|file| (file.name, file.marked)).collect();
        let used = self.used_keys(&self.inbox_actor().await?, keys).await?;
        Ok(Known { keys: noted.into_iter().chain(used).collect(), markers })
    }

    /// Of files that have made an arrival, whether just now, before a crash, or under 0.1.0.
    pub async fn note_taken(&self, files: &[Seen<'_>]) -> Result<()> {
        sqlx::query_file!("sql/intake/inboxes/note_taken.sql", Json(files) as _).execute(&self.pool).await?;
        Ok(())
    }

    /// A file that has come before under its name is a delivery again only if it was written again in the same place.
    pub async fn note_if_copy(&self, file: &Seen<'_>, sha256: &Digest) -> Result<bool> {
        Ok(sqlx::query_file!("sql/intake/inboxes/note_copy.sql", Json(file) as _, sha256.as_str())
            .execute(&self.pool)
            .await?
            .rows_affected()
            > 0)
    }

    pub async fn note_look(&self, Look { feed, source, machine, error, left, valid_for }: Look<'_>) -> Result<()> {
        self.note_poll(feed, source, machine, error, valid_for).await?;
        let error = error.map(|error| on_one_line(error).chars().take(limits::INBOX_ERROR_CHARS).collect::<String>());
        let first = Json(&left[..left.len().min(limits::INBOX_LEFT_FILES)]);
        sqlx::query_file!(
            "sql/intake/inboxes/note_look.sql",
            feed,
            source,
            machine,
            valid_for.as_secs_f64(),
            error,
            first as _,
            left.len() as i64
        )
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
