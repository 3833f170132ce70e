//! Each load's filter of amounts and references. It is made after the intake, so that no sender waits for it.

use std::time::{Duration, Instant};

use loadgate_core::LoadId;
use loadgate_core::search::Filter;

use crate::db::rows;
use crate::service::{Error, Result, Service, feeds};

/// Alerts wait meanwhile. What is left is done next time, and searched the slow way until then.
const AT_ONCE: Duration = Duration::from_secs(5);

impl Service {
    /// Says whether it ran out of time.
    pub async fn make_search_filters(&self) -> Result<bool> {
        let (started, mut db) = (Instant::now(), self.pool.acquire().await?);
        let lacking = sqlx::query!(
            "SELECT load.id, name, feed_version FROM loadgate.loads load
             JOIN loadgate.feeds feed ON feed.id = feed_id
             WHERE loadgate.stores_rows(status) AND row_count > 0
               AND NOT EXISTS (SELECT FROM loadgate.search_filters WHERE load_id = load.id)
               ORDER BY load.id DESC LIMIT 10000"
        );
        for load in lacking.fetch_all(&mut *db).await?.into_iter().take_while(|_| started.elapsed() < AT_ONCE) {
            let (feed, mut filter) =
                (feeds::by_name(&mut *db, &load.name, Some(load.feed_version)).await?.feed, Filter::default());
            let add = |row: loadgate_core::review::diff::Row| {
                filter.add(&row.values);
                Ok::<_, Error>(())
            };
            rows::for_each(&mut db, &feed, &[LoadId(load.id)], &feed.columns, add).await?;
            let bits = filter.into_bytes();
            sqlx::query!(
                "INSERT INTO loadgate.search_filters VALUES ($1, length($2::bytea) / 8, $2) ON CONFLICT DO NOTHING",
                load.id,
                bits
            )
            .execute(&mut *db)
            .await?;
        }
        Ok(started.elapsed() >= AT_ONCE)
    }
}
