//! The second pass over a file, which stores the rows of the loads that keep theirs.

use std::sync::Arc;

use loadgate_core::decide::instant::InstantDigester;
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
    let is_new = |load: &&PlannedLoad<'_>| load.could_count() && !load.has_stored_rows;
    let targets: Vec<Option<LoadId>> = loads.iter().map(|load| is_new(&load).then_some(load.id)).collect();
    let expected: u64 = loads.iter().filter(is_new).map(|load| load.slot.tally.row_count()).sum();
    if expected == 0 {
        return Ok(());
    }
    let read_under = feed.clone();
    let copied = copy_rows(db, feed, move |writer| {
        let (mut keys, mut instants) = (Digester::of(&read_under), InstantDigester::of(&read_under));
        let mut digests = vec![[Vec::new(), Vec::new()]; targets.len()];
        file.reading.for_each_row(&read_under, &file.parts, |place, row| {
            if let Some(load) = targets[place] {
                let [by_key, by_instant] = &mut digests[place];
                by_key.extend(keys.as_mut().and_then(|keys| keys.digest(row.values)));
                by_instant.extend(instants.as_mut().and_then(|instants| instants.digest(row)));
                writer.write(load, row.part, row.line, row.values)?;
            }
            Ok(true)
        })?;
        digests.iter_mut().flatten().for_each(|digests| digests.sort_unstable());
        Ok(digests)
    });
    let (stored, digests) = copied.await?;
    if stored != expected {
        return Err(Error::internal(format!("{stored} rows were stored, but {expected} were hashed")));
    }
    for (load, [by_key, by_instant]) in loads.iter_mut().zip(digests).filter(|(load, _)| is_new(&&**load)) {
        key_digests::store(db, feed, load.id, &by_key).await?;
        key_digests::store_under(db, key_digests::INSTANTS, load.id, &by_instant).await?;
        (load.key_digests, load.instant_digests, load.has_stored_rows) = (by_key, by_instant, true);
    }
    Ok(())
}
