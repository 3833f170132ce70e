//! A large file's rows, stored before its feed is locked, on the guess that they will be wanted.
//!
//! They are in the arrival's own transaction, so nobody sees them. If the guess proves wrong, that is rolled back, and
//! the file is decided again without one.

use std::path::Path;
use std::sync::Arc;

use loadgate_core::decide::planned_load::{PlannedLoad, Stored};
use loadgate_core::decide::slot::vendor_key;
use loadgate_core::read::Row;
use loadgate_core::{LoadId, read};
use tokio::sync::oneshot;

use crate::db::blobs::Claimed;
use crate::feeds::Versioned;
use crate::intake::file;
use crate::intake::file::{ReadFile, ReadOutcome};
use crate::manifest::copy;
use crate::manifest::copy::{LoadDigests, copy_rows};
use crate::manifest::write::new_ids;
use crate::operation::Change;
use crate::{Error, Result};

pub(crate) struct Staged {
    /// One for each of the file's slots.
    pub ids: Vec<LoadId>,
    /// Of those whose rows are stored.
    digests: LoadDigests,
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
    let (ask, question) = oneshot::channel::<String>();
    let (answer, answered) = oneshot::channel::<LoadId>();
    let (writer, batches) = copy::channel(&feed.feed);
    let (tell_digests, digests) = oneshot::channel();
    let reading = file::read_with(&feed.feed, path, filename, move |feed, parts| {
        let mut unasked = Some((ask, answered));
        let mut load = None;
        let mut writer = Some((writer, tell_digests));
        let reading = read::read_visiting(feed, parts, &mut |row: Option<(&str, &Row<'_>)>| {
            let Some((slot, row)) = row else {
                // The connection is then free for the file's bytes.
                if let Some((writer, tell_digests)) = writer.take().filter(|_| load.is_some()) {
                    drop(tell_digests.send(writer.finish()?));
                }
                return Ok(());
            };
            if let Some((ask, answered)) = unasked.take() {
                load = ask.send(slot.to_owned()).ok().and_then(|()| answered.blocking_recv().ok());
            }
            load.zip(writer.as_mut()).map_or(Ok(()), |(load, (writer, _))| writer.write(load, row))
        })?;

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
    let stored = stored?;
    let file = file?;
    let digests = digests.await.unwrap_or_default();
    let rows = file.iter().flat_map(|file| &file.reading.slots).map(|slot| slot.tally.row_count()).collect::<Vec<_>>();
    Ok((file, stored.map(|(id, copied)| Staged { ids: vec![id], digests, is_sound: rows == [copied] })))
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
    let ids = new_ids(change, slots.len()).await?;
    let read_under = feed.feed.clone();
    let copied = copy_rows(change.db(), &feed.feed, move |writer| {
        file.reading.for_each_row_of(&read_under, &file.parts, &wanted, |place, row| {
            writer.write(ids[place], row).map(|()| true)
        })?;
        Ok(ids)
    })
    .await?;
    Ok(Some(Staged { ids: copied.produced, digests: copied.digests, is_sound: copied.rows == expected }))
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
    pub fn hand_over(mut self, loads: &mut [PlannedLoad<'_>]) -> Vec<usize> {
        let mut places = Vec::new();
        for (place, load) in loads.iter_mut().enumerate() {
            if let Some(digests) = self.digests.remove(&load.id) {
                load.stored = Stored::All;
                load.digests = digests;
                places.push(place);
            }
        }
        places
    }
}
