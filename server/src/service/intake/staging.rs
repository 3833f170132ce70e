//! A large file's rows, stored before its feed is locked, on the guess that they will be wanted.
//!
//! They are in the arrival's own transaction, so nobody sees them. If the guess proves wrong, that is rolled back, and
//! the file is decided again without one.

use crate::db::blobs::Claimed;
use std::io;
use std::path::Path;
use std::sync::Arc;

use loadgate_core::LoadId;
use loadgate_core::decide::planned_load::{PlannedLoad, Stored};
use loadgate_core::decide::slot::vendor_key;
use loadgate_core::read::{self, Row};
use tokio::sync::oneshot;

use super::file::{self, ReadFile, ReadOutcome};
use super::rows::{self, Digests, Storer};
use crate::db::change::Change;
use crate::db::copy::{self, RowWriter, copy_rows};
use crate::service::feeds::Versioned;
use crate::service::loads::new_ids;
use crate::service::{Error, Result};

pub(super) struct Staged {
    /// One for each of the file's slots.
    pub ids: Vec<LoadId>,
    /// Likewise. `None` where the rows are not stored.
    digests: Vec<Option<Digests>>,
    /// False if they are known not to be the file's rows: it was refused, or has repeats that collapse.
    is_sound: bool,
}

/// Reads a file of one slot, and stores its rows meanwhile if that slot is empty. The file's bytes go in last.
pub(super) async fn while_reading(
    change: &mut Change,
    feed: &Versioned,
    (path, filename): (&Path, &str),
    bytes: Option<Claimed>,
) -> Result<(ReadOutcome, Option<Staged>)> {
    let ((ask, question), (answer, answered)) = (oneshot::channel::<String>(), oneshot::channel::<LoadId>());
    let ((writer, batches), (tell_digests, digests)) = (copy::channel(&feed.feed), oneshot::channel());
    let reading = file::read_with(&feed.feed, path, filename, move |feed, parts| {
        let (mut storer, mut digests) = (Storer::of(feed), Digests::default());
        let (mut unasked, mut load, mut writer) = (Some((ask, answered)), None, Some(writer));
        let reading = read::read_visiting(feed, parts, &mut |row: Option<(&str, &Row<'_>)>| {
            let Some((slot, row)) = row else {
                // The connection is then free for the file's bytes.
                return writer.take().filter(|_| load.is_some()).map_or(Ok(()), RowWriter::finish);
            };
            if let Some((ask, answered)) = unasked.take() {
                load = ask.send(slot.to_owned()).ok().and_then(|()| answered.blocking_recv().ok());
            }
            load.zip(writer.as_mut()).map_or(Ok(()), |(load, writer)| storer.store(writer, load, &mut digests, row))
        })?;
        if load.is_some() {
            digests.iter_mut().for_each(|digests| digests.sort_unstable());
            drop(tell_digests.send(digests));
        }
        Ok(Arc::new(reading))
    });
    let storing = async {
        let mut stored = None;
        if let Ok(slot) = question.await
            && wanted(change, feed, &[slot], &[]).await? == [true]
        {
            let id = new_ids(change, 1).await?[0];
            answer.send(id).map_err(|_| Error::internal("the reader has gone"))?;
            stored = Some((id, batches.copy(change.db()).await?));
        } else {
            drop(answer);
        }
        if let Some(bytes) = bytes {
            bytes.store(change.db()).await?;
        }
        Result::<_>::Ok(stored)
    };
    let (stored, file) = tokio::join!(storing, reading);
    let (stored, file, digests) = (stored?, file?, digests.await.ok());
    let rows = file.iter().flat_map(|file| &file.reading.slots).map(|slot| slot.tally.row_count()).collect::<Vec<_>>();
    Ok((file, stored.map(|(id, copied)| Staged { ids: vec![id], digests: vec![digests], is_sound: rows == [copied] })))
}

/// By a second pass, for the slots that do not have this content yet.
pub(super) async fn after_reading(
    change: &mut Change,
    feed: &Versioned,
    file: Arc<ReadFile>,
) -> Result<Option<Staged>> {
    let slots = &file.reading.slots;
    let (keys, fingerprints): (Vec<_>, Vec<_>) =
        slots.iter().map(|slot| (slot.key.clone(), slot.content.fingerprint.to_string())).unzip();
    let wanted = wanted(change, feed, &keys, &fingerprints).await?;
    let expected: u64 =
        slots.iter().zip(&wanted).filter(|(_, wanted)| **wanted).map(|(slot, _)| slot.tally.row_count()).sum();
    if expected == 0 {
        return Ok(None);
    }
    let (ids, read_under) = (new_ids(change, slots.len()).await?, feed.feed.clone());
    let (copied, (ids, digests)) = copy_rows(change.db(), &feed.feed, move |writer| {
        let (mut storer, mut digests) = (Storer::of(&read_under), vec![Digests::default(); ids.len()]);
        file.reading.for_each_row_of(&read_under, &file.parts, &wanted, |place, row| {
            storer.store(writer, ids[place], &mut digests[place], row).map(|()| true)
        })?;
        digests.iter_mut().flatten().for_each(|digests| digests.sort_unstable());
        io::Result::Ok((
            ids,
            digests.into_iter().zip(wanted).map(|(digests, wanted)| wanted.then_some(digests)).collect(),
        ))
    })
    .await?;
    Ok(Some(Staged { ids, digests, is_sound: copied == expected }))
}

/// Without fingerprints, only an empty slot is wanted.
async fn wanted(change: &mut Change, feed: &Versioned, keys: &[String], fingerprints: &[String]) -> Result<Vec<bool>> {
    let overlaps = feed.feed.delivery.overlap().is_some();
    let wanted = sqlx::query_file_scalar!("sql/intake/wanted_slots.sql", feed.id.0, keys, fingerprints, overlaps);
    Ok(wanted.fetch_all(change.db()).await?)
}

impl Staged {
    /// Under the feed's lock. A vendor's loads are numbered in the order of their decisions, so no other may have
    /// been decided since these got their ids.
    pub async fn may_serve(&self, change: &mut Change, feed: &Versioned, file: &ReadOutcome) -> Result<bool> {
        let (Ok(file), true) = (file, self.is_sound) else { return Ok(false) };
        let vendors: Vec<String> = file.reading.slots.iter().map(|slot| vendor_key(&slot.vendor)).collect();
        let later = sqlx::query!(
            "SELECT id FROM loadgate.loads WHERE feed_id = $1 AND vendor_key = ANY ($2) AND id > $3 LIMIT 1",
            feed.id.0,
            &vendors,
            self.ids[0].0
        );
        Ok(later.fetch_optional(change.db()).await?.is_none())
    }

    /// Returns the places of the loads whose rows are stored.
    pub fn hand_over(self, loads: &mut [PlannedLoad<'_>]) -> Vec<usize> {
        let stored = self.digests.into_iter().enumerate().filter_map(|(place, digests)| Some((place, digests?)));
        stored
            .map(|(place, digests)| {
                loads[place].stored = Stored::All;
                rows::add_digests(&mut loads[place], digests);
                place
            })
            .collect()
    }
}
