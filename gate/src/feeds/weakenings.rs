//! Weakened controls. They are worked out from the feeds' versions, which nobody can change.

use chrono::{Days, NaiveDate};
use loadgate_core::access::{Actor, Permission};
use loadgate_core::feed::weakening;
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::{Scope, limits};
use sqlx::PgConnection;

use super::stored;
use crate::{Result, Service};

impl Service {
    pub async fn recent_weakenings(&self, actor: &Actor) -> Result<Vec<Weakening>> {
        let scope = actor.require(Permission::Read)?;
        recent(&mut *self.pool.acquire().await?, &scope).await
    }
}

pub(crate) async fn recent(db: &mut PgConnection, feeds: &Scope) -> Result<Vec<Weakening>> {
    let today = sqlx::query_scalar!(r#"SELECT loadgate.today() AS "today!""#).fetch_one(&mut *db).await?;
    since(db, feeds, today - Days::new(limits::WEAKENING_DAYS)).await
}

/// Oldest first.
pub(crate) async fn since(db: &mut PgConnection, feeds: &Scope, first_day: NaiveDate) -> Result<Vec<Weakening>> {
    let mut found = Vec::new();
    for row in sqlx::query_file!("sql/feeds/changes.sql", feeds.names(), first_day).fetch_all(db).await? {
        let weakened = weakening::between(&stored(&row.before)?, &stored(&row.toml)?);
        if !weakened.is_empty() {
            found.push(Weakening {
                feed: row.feed,
                version: row.version,
                by: row.by,
                approved_by: row.approved_by,
                at: row.at,
                weakened,
            });
        }
    }
    Ok(found)
}
