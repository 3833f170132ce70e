//! Quarantined files that nobody has acknowledged, with the repeats of one as one.

use chrono::{DateTime, Utc};
use loadgate_core::{Act, Actor, ArrivalId, Load, Permission, Reason, Subject, limits};
use serde::{Deserialize, Serialize};

use crate::db::types::{Sql, ids};
use crate::paging::{Page, Paging};
use crate::{Error, Result, Service, checked_reason, checked_text, conflict, scope};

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
    /// The later arrival by which all of its days have come to count.
    pub settled_by: Option<i64>,
}

impl Service {
    /// Latest first.
    pub async fn quarantines(&self, actor: &Actor, feed: Option<&str>, paging: Paging) -> Result<Page<Quarantine>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let feed =
            feed.map(|feed| checked_text("feed name", feed, limits::FILENAME_BYTES).map(str::to_owned)).transpose()?;
        let feeds = scope::narrowed(&scope, feed.as_slice())?;
        let groups = sqlx::query_file_as!(
            Quarantine,
            "sql/open/quarantines/open.sql",
            paging.after.unwrap_or(i64::MAX),
            feeds.names(),
            paging.fetch_limit()?
        );
        paging.page(groups.fetch_all(&self.pool).await?, |group| group.arrival_id.0)
    }

    /// Acknowledges all that a clean resend has settled, of one feed or of all.
    pub async fn clear_settled(&self, actor: &Actor, feed: Option<&str>, comment: &str) -> Result<Vec<ArrivalId>> {
        actor.require_role(Permission::Decide)?;
        let comment = checked_text("comment", comment, limits::COMMENT_BYTES)?;
        let mut cleared = Vec::new();
        let mut after = None;
        loop {
            let page = self.quarantines(actor, feed, Paging { limit: Some(limits::MAX_PAGE_ITEMS), after }).await?;
            for (held, resend) in page.items.iter().filter_map(|held| Some((held, held.settled_by?))) {
                match self.acknowledge(actor, held.arrival_id, &format!("Settled by arrival {resend}. {comment}")).await
                {
                    Err(Error::Conflict(_)) => {}
                    acknowledged => cleared.extend(acknowledged?),
                }
            }
            after = page.next;
            if after.is_none() {
                return Ok(cleared);
            }
        }
    }

    /// For a quarantined load.
    pub async fn settled_by(&self, load: &Load) -> Result<Option<ArrivalId>> {
        Ok(sqlx::query_scalar!("SELECT loadgate.settled_by($1)", load.id.0).fetch_one(&self.pool).await?.map(ArrivalId))
    }

    /// With its earlier repeats, but no later one, which the person has not seen. Returns them all.
    pub async fn acknowledge(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<Vec<ArrivalId>> {
        let operation = self.operation(actor, Permission::Decide)?;
        let arrival = self.arrival(actor, id).await?;
        let comment = checked_reason("it needs no more attention", comment)?;
        operation
            .on_feed(&arrival.feed, async |change, _| {
                let acknowledged =
                    sqlx::query_file_scalar!("sql/open/quarantines/acknowledge.sql", id.0, actor.id.0, comment);
                let acknowledged = ids(acknowledged.fetch_all(change.db()).await?);
                if acknowledged.is_empty() {
                    return Err(conflict!("Arrival {id} is not quarantined, or has been acknowledged already."));
                }
                let subject = Subject { arrival_id: Some(id), ..Subject::feed(&arrival.feed) };
                change.note(
                    subject,
                    Act::QuarantineAcknowledged { comment: comment.into(), arrivals: acknowledged.clone() },
                );
                Ok(acknowledged)
            })
            .await
    }
}
