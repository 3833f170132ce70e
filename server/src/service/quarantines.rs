//! Quarantined files that nobody has acknowledged, with the repeats of one as one.

use chrono::{DateTime, Utc};
use loadgate_core::{Act, Actor, ArrivalId, Permission, Reason, Subject, limits};
use serde::{Deserialize, Serialize};

use super::paging::{Page, Paging};
use super::{Result, Service, checked_reason, checked_text, conflict};
use crate::db::types::{Sql, ids};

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
        let groups = sqlx::query_file_as!(
            Quarantine,
            "sql/quarantines/open.sql",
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
        let acknowledged = sqlx::query_file_scalar!("sql/quarantines/acknowledge.sql", id.0, actor.id.0, comment);
        let acknowledged = ids(acknowledged.fetch_all(change.db()).await?);
        if acknowledged.is_empty() {
            return Err(conflict!("Arrival {id} is not quarantined, or has been acknowledged already."));
        }
        let subject = Subject { arrival_id: Some(id), ..Subject::feed(&arrival.feed) };
        change.note(subject, Act::QuarantineAcknowledged { comment: comment.into(), arrivals: acknowledged.clone() });
        change.commit().await?;
        Ok(acknowledged)
    }
}
