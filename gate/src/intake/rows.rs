//! The second pass over a file, which stores the rows of the loads that keep theirs.

use std::io;
use std::sync::Arc;

use loadgate_core::decide::planned_load::{PlannedLoad, Stored};
use loadgate_core::decide::sameness::StoredLoad;
use loadgate_core::decide::sieve::{Known, Sieve};
use loadgate_core::decide::table::ArrivalFacts;
use loadgate_core::feed::change;
use loadgate_core::read::{At, SlotSummary};
use loadgate_core::review::diff::RowId;
use loadgate_core::{Feed, LoadId, Status, Value};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use super::file::ReadFile;
use crate::db::rows;
use crate::erasure::known::{row_hashes, without_rows};
use crate::feeds::Versions;
use crate::manifest::copy::{Copied, RowWriter, copy_rows};
use crate::{Error, Result};

/// What a pass does with one slot's rows.
struct Task {
    load: LoadId,
    sieve: Option<Sieve>,
    is_storing: bool,
    /// In order.
    stored_lines: Vec<At>,

    stored_rows: u64,
}

/// Stores the rows that each load still lacks. Of a slot that needs sifting it stores only the added ones: they are
/// wanted whether the load then counts or waits.
pub(super) async fn store(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    facts: &ArrivalFacts,
    file: Arc<ReadFile>,
    loads: &mut [PlannedLoad<'_>],
) -> Result<()> {
    let feed = &arrival.feed.feed;
    let mut versions = Versions::of(arrival.feed);
    let mut tasks = Vec::new();
    for load in loads.iter() {
        let sieve = if load.needs_sifting(feed, facts) {
            Some(sieve(db, &mut versions, load.whole, &load.history.stored).await?)
        } else {
            None
        };
        let added_lines = load
            .sifted
            .as_ref()
            .filter(|_| load.stored == Stored::Added)
            .map(|sifted| sifted.found.added_lines.clone());
        let task = Task {
            load: load.id,
            is_storing: load.lacks_rows(),
            stored_lines: added_lines.unwrap_or_default(),

            stored_rows: 0,
            sieve,
        };
        tasks.push(Some(task).filter(|task| task.sieve.is_some() || task.is_storing));
    }
    if tasks.iter().all(Option::is_none) {
        return Ok(());
    }
    let read_under = feed.clone();
    let Copied { rows: copied, mut digests, produced: tasks } =
        copy_rows(db, feed, move |writer| pass(&read_under, &file, &mut tasks, writer).map(|()| tasks)).await?;
    let mut expected = 0;
    for (load, task) in loads.iter_mut().zip(tasks).filter_map(|(load, task)| Some((load, task?))) {
        let is_sifted_now = task.sieve.is_some();
        load.sifted = task.sieve.map(|sieve| sieve.finish(load.whole)).or(load.sifted.take());
        if task.is_storing {
            load.stored = if is_sifted_now { Stored::Added } else { Stored::All };
            expected += if is_sifted_now {
                task.stored_rows
            } else {
                load.whole.tally.row_count() - task.stored_lines.len() as u64
            };
        }
        load.digests.absorb(digests.remove(&load.id).unwrap_or_default());
    }
    if copied != expected {
        return Err(Error::internal(format!("{copied} rows were stored, but {expected} were hashed")));
    }
    Ok(())
}

pub(super) async fn sieve(
    db: &mut PgConnection,
    versions: &mut Versions<'_>,
    new: &SlotSummary,
    stored: &[StoredLoad],
) -> Result<Sieve> {
    let feed = versions.current.feed.clone();
    let others = versions.several(db, &stored.iter().map(|old| old.feed_version).collect::<Vec<_>>()).await?;
    let columns = change::comparable_columns(&feed, new.content.key_fingerprint.is_some(), &others);
    let mut known = Known::over(&feed, &columns, stored.iter().map(StoredLoad::as_holder).collect());
    let add = |(load, ..): RowId, values: &[Value<'_>]| {
        known.add(LoadId(load), values);
        Ok::<_, Error>(())
    };
    rows::for_each_of(db, &feed, &stored.iter().map(|old| old.id).collect::<Vec<_>>(), &columns, add).await?;
    let never_counted =
        stored.iter().filter(|old| old.status == Status::Rejected).map(|old| old.id).collect::<Vec<_>>();
    if !never_counted.is_empty() {
        let hashed = row_hashes(db, &never_counted, &columns).await?;
        let (erased, _) = without_rows(&mut *db, &never_counted).await?;
        known.incomparable = erased.into_iter().find(|load| hashed.iter().all(|(own, _)| own != load));
        for (load, hashes) in hashed {
            hashes.into_iter().for_each(|hash| known.add_hash(load, hash));
        }
    }
    Ok(Sieve::new(&feed, new, known))
}

fn pass(feed: &Feed, file: &ReadFile, tasks: &mut [Option<Task>], writer: &mut RowWriter) -> io::Result<()> {
    let wanted: Vec<bool> = tasks.iter().map(Option::is_some).collect();
    file.reading.for_each_row_of(feed, &file.parts, &wanted, |place, row| {
        let Some(task) = &mut tasks[place] else { return Ok(true) };
        let is_new = match &mut task.sieve {
            Some(sieve) => sieve.sift(row).map_err(io::Error::other)?,
            None => task.stored_lines.binary_search(&(row.part, row.line)).is_err(),
        };
        if is_new && task.is_storing {
            task.stored_rows += 1;
            writer.write(task.load, row)?;
        }
        Ok(true)
    })
}
