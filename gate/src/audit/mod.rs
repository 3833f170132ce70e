//! Reading the audit trail, and handing it to an auditor.

pub mod attachments;
mod backups;
pub mod evidence;
mod export;
mod filter;
pub mod verify;

use chrono::{DateTime, Utc};
pub(super) use export::trail;
pub(super) use filter::Selection;
pub use filter::TrailFilter;
pub(crate) use filter::utc_moment;
use loadgate_core::audit::{Body, Checkpoint};
use loadgate_core::{Actor, Permission};
use sqlx::{PgExecutor, QueryBuilder};

use crate::paging::{Page, Paging};
use crate::{Result, Service};

pub struct Entry {
    pub seq: i64,
    pub at: DateTime<Utc>,
    /// `None` if it has been tampered with so that it cannot be read.
    pub body: Option<Body>,
}

impl Service {
    /// Newest first.
    pub async fn audit_trail(&self, actor: &Actor, filter: &TrailFilter, paging: Paging) -> Result<Page<Entry>> {
        let scope = actor.require(Permission::Read)?;
        let mut query = QueryBuilder::new("SELECT seq, at, body FROM loadgate.audit_events WHERE seq < ");
        query.push_bind(paging.after.unwrap_or(i64::MAX));
        filter.select(&self.pool, self.visible_in(&scope).await?).await?.push_to(&mut query);
        query.push(" ORDER BY seq DESC LIMIT ").push_bind(paging.fetch_limit()?);
        let rows: Vec<(i64, DateTime<Utc>, String)> = query.build_query_as().fetch_all(&self.pool).await?;
        let entries = rows.into_iter().map(|(seq, at, body)| Entry { seq, at, body: serde_json::from_str(&body).ok() });
        paging.page(entries.collect(), |entry| entry.seq)
    }

    /// Everyone who has an event, by name.
    pub async fn audit_actors(&self, actor: &Actor) -> Result<Vec<String>> {
        actor.require_role(Permission::Read)?;
        let actors = sqlx::query_file_scalar!("sql/audit/actors.sql");
        Ok(actors.fetch_all(&self.pool).await?)
    }

    /// It moves whenever anything changes.
    pub async fn last_event(&self) -> Result<i64> {
        Ok(head(&self.pool).await?.seq)
    }

    pub async fn checkpoint(&self, actor: &Actor) -> Result<Checkpoint> {
        actor.require_role(Permission::Read)?;
        head(&self.pool).await
    }
}

pub(crate) async fn head(db: impl PgExecutor<'_>) -> Result<Checkpoint> {
    Ok(sqlx::query_as!(Checkpoint, "SELECT seq, hash FROM loadgate.audit_head").fetch_one(db).await?)
}
