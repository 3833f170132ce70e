//! The second pass over a file, which stores the rows of the loads that keep theirs.

use loadgate_core::read::Row;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use loadgate_core::decide::instant::InstantDigester;
use loadgate_core::decide::planned_load::{PlannedLoad, Stored};
use loadgate_core::decide::sameness::StoredLoad;
use loadgate_core::decide::sieve::{Known, Sieve};
use loadgate_core::decide::table::ArrivalFacts;
use loadgate_core::feed::change;
use loadgate_core::read::At;
use loadgate_core::read::SlotSummary;
use loadgate_core::review::diff::RowId;
use loadgate_core::{Feed, LoadId, Value};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use super::file::ReadFile;
use crate::db::copy::{RowWriter, copy_rows};
use crate::db::key_digests::Digester;
use crate::db::{key_digests, rows};
use crate::service::feeds::Versions;
use crate::service::{Error, Result};

/// Of keys with their amounts, of instants, and of keys alone.
pub(super) type Digests = [Vec<u64>; 3];

/// Stores rows, and notes the digests by which later files will be compared with them.
pub(super) struct Storer {
    keys: Option<Digester>,
    instants: Option<InstantDigester>,
    bare_keys: Option<Digester>,
}

impl Storer {
    pub fn of(feed: &Feed) -> Self {
        Self { keys: Digester::of(feed), instants: InstantDigester::of(feed), bare_keys: Digester::of_bare_keys(feed) }
    }

    pub fn store(
        &mut self,
        writer: &mut RowWriter,
        load: LoadId,
        digests: &mut Digests,
        row: &Row<'_>,
    ) -> io::Result<()> {
        let [by_key, by_instant, by_bare_key] = digests;
        by_key.extend(self.keys.as_mut().and_then(|keys| keys.digest(row.values)));
        by_instant.extend(self.instants.as_mut().and_then(|instants| instants.digest(row)));
        by_bare_key.extend(self.bare_keys.as_mut().and_then(|keys| keys.digest(row.values)));
        writer.write(load, row.part, row.line, row.values)
    }
}

pub(super) fn add_digests(load: &mut PlannedLoad<'_>, digests: Digests) {
    for (kept, new) in
        [&mut load.key_digests, &mut load.instant_digests, &mut load.bare_key_digests].into_iter().zip(digests)
    {
        kept.extend(new);
        kept.sort_unstable();
    }
}

/// What a pass does with one slot's rows.
struct Task {
    load: LoadId,
    sieve: Option<Sieve>,
    is_storing: bool,
    /// In order.
    stored_lines: Vec<At>,
    digests: Digests,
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
    let (feed, mut versions, mut tasks) = (&arrival.feed.feed, Versions::of(arrival.feed), Vec::new());
    for load in loads.iter() {
        let sieve = if load.needs_sifting(feed, facts) {
            Some(sieve(db, &mut versions, load.whole, &load.history.stored).await?)
        } else {
            None
        };
        let added_lines =
            load.sifted.as_ref().filter(|_| load.stored == Stored::Added).map(|sifted| sifted.added_lines.clone());
        let task = Task {
            load: load.id,
            is_storing: load.lacks_rows(),
            stored_lines: added_lines.unwrap_or_default(),
            digests: Default::default(),
            stored_rows: 0,
            sieve,
        };
        tasks.push(Some(task).filter(|task| task.sieve.is_some() || task.is_storing));
    }
    if tasks.iter().all(Option::is_none) {
        return Ok(());
    }
    let read_under = feed.clone();
    let (copied, tasks) =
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
        add_digests(load, task.digests);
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
    let (mut known, statuses) =
        (Known::over(&columns), stored.iter().map(|old| (old.id, old.status)).collect::<BTreeMap<_, _>>());
    let add = |(load, ..): RowId, values: &[Value<'_>]| {
        known.add(LoadId(load), statuses[&LoadId(load)], values);
        Ok::<_, Error>(())
    };
    rows::for_each_of(db, &feed, &statuses.keys().copied().collect::<Vec<_>>(), &columns, add).await?;
    Ok(Sieve::new(&feed, known))
}

fn pass(feed: &Feed, file: &ReadFile, tasks: &mut [Option<Task>], writer: &mut RowWriter) -> io::Result<()> {
    let mut storer = Storer::of(feed);
    let wanted: Vec<bool> = tasks.iter().map(Option::is_some).collect();
    file.reading.for_each_row_of(feed, &file.parts, &wanted, |place, row| {
        let Some(task) = &mut tasks[place] else { return Ok(true) };
        let is_new = match &mut task.sieve {
            Some(sieve) => sieve.sift(row).map_err(io::Error::other)?,
            None => task.stored_lines.binary_search(&(row.part, row.line)).is_err(),
        };
        if is_new && task.is_storing {
            task.stored_rows += 1;
            storer.store(writer, task.load, &mut task.digests, row)?;
        }
        Ok(true)
    })
}

pub(super) async fn store_digests(db: &mut PgConnection, feed: &Feed, loads: &[PlannedLoad<'_>]) -> Result<()> {
    for load in loads {
        key_digests::store(db, feed, load.id, &load.key_digests).await?;
        key_digests::store_under(db, key_digests::INSTANTS, load.id, &load.instant_digests).await?;
        key_digests::store_under(db, &key_digests::bare_rule(feed), load.id, &load.bare_key_digests).await?;
    }
    Ok(())
}
