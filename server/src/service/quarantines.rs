//! Quarantined files that nobody has acknowledged, with the repeats of one as one.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::paging::{Page, Paging};
use super::{Error, Result, Service, checked_reason, checked_text};
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::Reason;
use crate::domain::ids::ArrivalId;
use crate::limits;

/// The same bytes, quarantined for the same reason.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Quarantine {
    /// The latest repeat's, like its name and message.
    pub arrival_id: ArrivalId,
    pub feed: String,
    pub filename: String,
    pub file_sha256: String,
    pub reason: Reason,
    pub message: String,
    pub repeats: i64,
    pub first_at: DateTime<Utc>,
    pub last_at: DateTime<Utc>,
}

impl Service {
    /// Latest first.
    pub async fn quarantines(&self, actor: &Actor, feed: Option<&str>, paging: Paging) -> Result<Page<Quarantine>> {
        actor.require(Permission::ReadLoads)?;
        let groups = sqlx::query_as!(
            Quarantine,
            r#"SELECT latest.arrival_id AS "arrival_id!", feed.name AS feed, arrival.filename, arrival.file_sha256,
                      latest.reason AS "reason!: Reason", latest.message, repeats AS "repeats!", first_at AS "first_at!", last_at AS "last_at!"
               FROM (SELECT max(arrival_id) AS arrival_id, count(*) AS repeats, min(received_at) AS first_at, max(received_at) AS last_at
                     FROM loadgate.open_quarantines WHERE $2::text IS NULL OR feed_id = (SELECT id FROM loadgate.feeds WHERE name = $2)
                     GROUP BY feed_id, file_sha256, reason HAVING max(arrival_id) < $1 ORDER BY 1 DESC LIMIT $3) repeated
               JOIN loadgate.loads latest ON latest.arrival_id = repeated.arrival_id
                   AND latest.reading_id = (SELECT max(id) FROM loadgate.readings WHERE arrival_id = repeated.arrival_id)
               JOIN loadgate.arrivals arrival ON arrival.id = latest.arrival_id
               JOIN loadgate.feeds feed ON feed.id = latest.feed_id
               ORDER BY latest.arrival_id DESC"#,
            paging.after.unwrap_or(i64::MAX),
            feed.map(|feed| checked_text("feed name", feed, limits::FILENAME_BYTES)).transpose()?,
            paging.fetch_limit()?
        );
        paging.page(groups.fetch_all(&self.pool).await?, |group| group.arrival_id.0)
    }

    /// With its earlier repeats, but no later one, which the person has not seen. Returns them all.
    pub async fn acknowledge(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<Vec<ArrivalId>> {
        actor.require(Permission::Decide)?;
        let arrival = self.arrival(actor, id).await?;
        let comment = checked_reason("it needs no more attention", comment)?;
        let (mut change, _) = self.lock_feed_named(actor, &arrival.feed).await?;
        let acknowledged = sqlx::query_scalar!(
            r#"WITH repeats AS (
                   SELECT repeat.id, repeat.arrival_id
                   FROM loadgate.open_quarantines seen JOIN loadgate.open_quarantines repeat USING (feed_id, file_sha256, reason)
                   WHERE seen.arrival_id = $1 AND repeat.arrival_id <= $1
               ), noted AS (INSERT INTO loadgate.acknowledgements (load_id, user_id, comment) SELECT id, $2, $3 FROM repeats)
               SELECT arrival_id AS "id!: ArrivalId" FROM repeats ORDER BY 1"#,
            id.0,
            actor.id.0,
            comment
        );
        let acknowledged = acknowledged.fetch_all(change.db()).await?;
        if acknowledged.is_empty() {
            return Err(Error::Conflict(format!("Arrival {id} is not quarantined, or has been acknowledged already.")));
        }
        let subject = Subject { arrival_id: Some(id), ..Subject::feed(&arrival.feed) };
        change.record(
            Action::QuarantineAcknowledged,
            subject,
            Json::Null,
            json!({"comment": comment, "arrivals": acknowledged}),
        );
        change.commit().await?;
        Ok(acknowledged)
    }
}
