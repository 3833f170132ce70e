//! Keeps each feed's days worked out ahead: their states, items, balances and sums. Whoever finds them behind works
//! them out afresh, so this only ever saves time.

use loadgate_core::audit::verification::{Extent, Finding};
use sqlx::PgConnection;

use crate::{Error, Result, Service};

impl Service {
    pub async fn feeds_behind(&self) -> Result<Vec<i64>> {
        let behind = sqlx::query_scalar!("SELECT id FROM loadgate.feeds WHERE loadgate.kept_through(id) IS NULL");
        Ok(behind.fetch_all(&self.pool).await?)
    }

    /// Returns once all that was committed when it was called is worked in.
    pub async fn keep_days(&self) -> Result<()> {
        for feed in self.feeds_behind().await? {
            let _turn = self.keeping_turn.acquire().await.map_err(Error::internal)?;
            // The lock comes before the snapshot, so this sees what another server has just kept.
            let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; LOCK loadgate.kept_feeds IN SHARE ROW EXCLUSIVE MODE";
            let mut db = self.pool.begin_with(begin).await?;
            sqlx::query!("SELECT FROM loadgate.keep_days($1) WHERE loadgate.kept_through($1) IS NULL", feed)
                .execute(&mut *db)
                .await?;
            db.commit().await?;
        }
        Ok(())
    }
}

/// All of it, with the ties, is then worked out anew. The items go at once, since their sentences quote files.
pub(crate) async fn forget(db: &mut PgConnection) -> sqlx::Result<()> {
    let script =
        "UPDATE loadgate.tie_bases SET versions = ''; DELETE FROM loadgate.kept_feeds; DELETE FROM loadgate.kept_items";
    sqlx::raw_sql(script).execute(db).await.map(drop)
}

/// For `verify`. A feed that is behind shows nothing of what is kept.
pub(crate) async fn check(db: &mut PgConnection, extent: &Extent) -> Result<Vec<Finding>> {
    let differing = sqlx::query_scalar!(
        "SELECT name FROM loadgate.feeds WHERE CASE WHEN coalesce(name = $1, true)
             THEN loadgate.kept_days_differ(id, coalesce($2::date, '0001-01-01'), coalesce($3::date, '9999-12-31')) END",
        extent.feed,
        extent.from,
        extent.to
    );
    let finding = |feed: String| {
        Finding::general(format!(
            "The states and sums kept for the days of {feed} are not what its loads give. They are now worked out anew."
        ))
    };
    Ok(differing.fetch_all(db).await?.into_iter().map(finding).collect())
}
