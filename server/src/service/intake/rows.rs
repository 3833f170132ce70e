//! The second pass over a file, which stores the rows of the loads that keep theirs.

use std::sync::Arc;

use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::{Feed, LoadId};
use sqlx::PgConnection;

use super::file::ReadFile;
use crate::db::copy::copy_rows;
use crate::db::key_digests;
use crate::db::key_digests::Digester;
use crate::service::{Error, Result};

pub(super) async fn store(
    db: &mut PgConnection,
    feed: &Arc<Feed>,
    file: Arc<ReadFile>,
    loads: &mut [PlannedLoad<'_>],
) -> Result<()> {
    let targets: Vec<Option<LoadId>> = loads.iter().map(|load| load.could_count().then_some(load.id)).collect();
    let expected: u64 = loads.iter().filter(|load| load.could_count()).map(|load| load.slot.tally.row_count()).sum();
    if expected == 0 {
        return Ok(());
    }
    let read_under = feed.clone();
    let copied = copy_rows(db, feed, move |writer| {
        let (mut digester, mut digests) = (Digester::of(&read_under), vec![Vec::new(); targets.len()]);
        file.reading.for_each_row(&read_under, &file.parts, |place, row| {
            if let Some(load) = targets[place] {
                digests[place].extend(digester.as_mut().and_then(|digester| digester.digest(row.values)));
                writer.write(load, row.part, row.line, row.values)?;
            }
            Ok(true)
        })?;
        digests.iter_mut().for_each(|digests| digests.sort_unstable());
        Ok(digests)
    });
    let (stored, digests) = copied.await?;
    if stored != expected {
        return Err(Error::internal(format!("{stored} rows were stored, but {expected} were hashed")));
    }
    for (load, digests) in loads.iter_mut().zip(digests) {
        key_digests::store(db, feed, load.id, &digests).await?;
        load.key_digests = digests;
    }
    Ok(())
}
