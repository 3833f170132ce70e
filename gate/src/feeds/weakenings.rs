//! Weakened controls. They are worked out from the feeds' versions, which nobody can change.

use std::collections::HashSet;

use chrono::{Days, NaiveDate};
use loadgate_core::access::{Actor, Permission};
use loadgate_core::assure::item::{OpenItem, OpenKind};
use loadgate_core::feed::weakening::Weakening;
use loadgate_core::feed::{Feed, weakening};
use loadgate_core::{Scope, counted, limits};
use sqlx::PgConnection;

use super::stored;
use crate::open::items::{self, Wanted};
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
    for row in sqlx::query_file!("sql/feeds/changes.sql", feeds.names(), first_day).fetch_all(&mut *db).await? {
        let mut weakened = weakening::between(&stored(&row.before)?, &stored(&row.toml)?);
        weakened.extend(row.ended);
        if !weakened.is_empty() {
            found.push(Weakening {
                feed: row.feed,
                version: row.version,
                by: row.by,
                approved_by: row.approved_by,
                at: row.at,
                weakened,
                is_archiving: false,
            });
        }
    }
    let archivings = sqlx::query_file!("sql/feeds/archivings.sql", feeds.names(), first_day).map(|row| Weakening {
        feed: row.feed,
        version: row.version,
        by: row.by,
        approved_by: row.approved_by,
        at: row.at,
        weakened: vec!["Its files are no longer missed.".to_owned()],
        is_archiving: true,
    });
    found.extend(archivings.fetch_all(db).await?);
    found.sort_by_key(|weakening| weakening.at);
    Ok(found)
}

/// What is open now, for `ended`. Only a change of what the feed expects can end any of it.
pub(super) async fn open_before(db: &mut PgConnection, old: &Feed, new: &Feed) -> Result<Vec<OpenItem>> {
    let expects = |feed: &Feed| format!("{:?}", (&feed.expect, &feed.delivery, feed.fixed_vendor()));
    if expects(old) == expects(new) { Ok(Vec::new()) } else { open_now(db, old).await }
}

/// Those that were open `before` a new version and are not now, in a sentence.
pub(super) async fn ended(db: &mut PgConnection, feed: &Feed, mut before: Vec<OpenItem>) -> Result<Option<String>> {
    if !before.is_empty() {
        let still: HashSet<String> = open_now(db, feed).await?.into_iter().flat_map(|item| item.marks).collect();
        before.retain(|item| item.marks.iter().all(|mark| !still.contains(mark)));
    }
    let latest = before.iter().max_by_key(|item| item.last_day);
    Ok(latest.map(|latest| format!("It ends {}. The latest: {}", counted(before.len(), "open item"), latest.sentence)))
}

async fn open_now(db: &mut PgConnection, feed: &Feed) -> Result<Vec<OpenItem>> {
    let kinds = [OpenKind::Absent, OpenKind::Quarantine, OpenKind::LeftOut, OpenKind::Break, OpenKind::Volume];
    items::find(db, &Scope::one(&feed.name), Wanted { kinds: Some(&kinds), ..Wanted::default() }).await
}
