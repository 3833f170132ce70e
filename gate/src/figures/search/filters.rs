//! Each load's filter of amounts and references. It is made after the intake, so that no sender waits for it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use loadgate_core::review::diff::RowId;
use loadgate_core::search::Filter;
use loadgate_core::{LoadId, Value};

use crate::db::rows;
use crate::{Error, Result, Service, feeds};

/// Alerts wait meanwhile. What is left is done next time, and searched the slow way until then.
const AT_ONCE: Duration = Duration::from_secs(5);

/// Small loads share their blocks, so they are read together.
const LOADS_AT_ONCE: usize = 500;
const SMALL_ROWS: i64 = 2_000;

impl Service {
    /// Says whether more are left.
    pub async fn make_search_filters(&self) -> Result<bool> {
        let started = Instant::now();
        let mut db = self.pool.acquire().await?;
        let lacking = sqlx::query!(
            "SELECT load.id, name, feed_version, row_count
             FROM loadgate.loads load JOIN loadgate.feeds feed ON feed.id = feed_id
             WHERE loadgate.stores_rows(status) AND row_count > 0
               AND NOT EXISTS (SELECT FROM loadgate.search_filters WHERE load_id = load.id)
             ORDER BY load.id DESC LIMIT 10000"
        );
        let lacking = lacking.fetch_all(&mut *db).await?;
        let together = lacking.chunk_by(|one, other| {
            (&one.name, one.feed_version) == (&other.name, other.feed_version)
                && one.row_count.max(other.row_count) <= SMALL_ROWS
        });
        let together: Vec<_> = together.flat_map(|loads| loads.chunks(LOADS_AT_ONCE)).collect();
        for loads in together {
            if started.elapsed() >= AT_ONCE {
                return Ok(true);
            }
            let feed = feeds::by_name(&mut *db, &loads[0].name, Some(loads[0].feed_version)).await?.feed;
            let mut filters: HashMap<i64, Filter> = loads.iter().map(|load| (load.id, Filter::default())).collect();
            let add = |(load, ..): RowId, values: &[Value<'_>]| {
                filters.entry(load).or_default().add(values);
                Ok::<_, Error>(())
            };
            let ids: Vec<LoadId> = loads.iter().map(|load| LoadId(load.id)).collect();
            rows::for_each_of(&mut db, &feed, &ids, &feed.columns, add).await?;
            let (ids, bits): (Vec<_>, Vec<_>) =
                filters.into_iter().map(|(id, filter)| (id, filter.into_bytes())).unzip();
            sqlx::query!(
                "INSERT INTO loadgate.search_filters
                 SELECT id, length(bits) / 8, bits FROM unnest($1::bigint[], $2::bytea[]) AS made (id, bits)
                   ORDER BY id
                 ON CONFLICT DO NOTHING",
                &ids,
                &bits
            )
            .execute(&mut *db)
            .await?;
        }
        Ok(lacking.len() >= LOADS_AT_ONCE)
    }
}
