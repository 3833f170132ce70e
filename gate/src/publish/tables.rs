//! What stands beside a feed's rows: its ties, balances, closes and open items. Each file is replaced whole.

use std::io::Read;

use anyhow::{Context, Result};
use loadgate_core::Scope;

use super::Target;
use super::files::{self, Stamp};
use crate::db::sql;
use crate::{Service, feeds};

/// In each, `$1` is the feed's id, and `$2` whether its ties are shown.
pub(super) const TABLES: [(&str, &str); 4] = [
    ("ties", sql!("publish/tables/ties")),
    ("balances", sql!("publish/tables/balances")),
    ("closes", sql!("publish/tables/closes")),
    ("open_items", sql!("publish/tables/open_items")),
];

impl Service {
    /// After its manifest. A tie tells of two feeds, so it is left out unless both are `published` there.
    pub async fn publish_tables(&self, target: &Target, feed: &str, published: &Scope) -> Result<()> {
        self.refresh_ties().await?;
        let shows_ties = self.visible_in(published).await?.has_ties_of(feed);
        let id = feeds::by_name(&self.pool, feed, None).await?.id;
        let store = &target.store;
        let manifest = store.get(&format!("{feed}/manifest.parquet")).await?;
        let stamp = manifest.and_then(|held| Stamp::of(&held.file)).context("its manifest is gone")?;
        // One server at a time, and what each reads is newer than what the last has written.
        let mut db = self.pool.begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
        sqlx::query!(
            "SELECT FROM pg_advisory_xact_lock(hashtextextended($1 || '/' || $2 || '/tables', 0))",
            target.location,
            feed
        )
        .execute(&mut *db)
        .await?;
        for (name, query) in TABLES {
            let path = format!("{feed}/{name}.parquet");
            let query = query.replace("$1", &id.to_string()).replace("$2", &shows_ties.to_string());
            let draft = store.draft(feed)?;
            files::write_query(&mut db, &query, stamp.scale, Vec::new(), draft.reopen()?)
                .await
                .with_context(|| format!("could not write {path}"))?;
            let mut before = Vec::new();
            store.get(&path).await?.map(|mut held| held.file.read_to_end(&mut before)).transpose()?;
            if before != tokio::fs::read(&draft).await? {
                store.put(path, draft).await?;
            }
        }
        Ok(db.rollback().await?)
    }
}
