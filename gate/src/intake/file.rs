//! A file, read under its feed.

use std::path::Path;
use std::sync::Arc;

use loadgate_core::read::salvage::{self, Salvage};
use loadgate_core::read::{At, Parts, ReadError, Reading, Refusal};
use loadgate_core::{Feed, read};

use crate::Result;

/// A file that passes rule 1, kept unpacked so that its rows can be read again.
pub(crate) struct ReadFile {
    pub parts: Arc<Parts>,
    pub reading: Arc<Reading>,
}

pub(crate) type ReadOutcome = Result<Arc<ReadFile>, Refusal>;

pub(crate) async fn read_file(feed: &Arc<Feed>, path: &Path, filename: &str) -> Result<ReadOutcome> {
    read_with(feed, path, filename, |feed, parts| read::read(feed, parts).map(Arc::new)).await
}

/// `read` runs on a thread of its own.
pub(super) async fn read_with(
    feed: &Arc<Feed>,
    path: &Path,
    filename: &str,
    read: impl FnOnce(&Feed, &Parts) -> Result<Arc<Reading>, ReadError> + Send + 'static,
) -> Result<ReadOutcome> {
    let feed = feed.clone();
    let path = path.to_owned();
    let filename = filename.to_owned();
    let outcome = tokio::task::spawn_blocking(move || {
        let parts = Parts::open_under(&feed.file, &path, &filename)?;
        match read(&feed, &parts) {
            Err(ReadError::Refused(mut refusal)) => {
                refusal.salvage = salvage::salvage(&feed, &parts, &refusal.problems)?;
                Err(ReadError::Refused(refusal))
            }
            reading => Ok(ReadFile { reading: reading?, parts: Arc::new(parts) }),
        }
    });
    match outcome.await? {
        Ok(file) => Ok(Ok(Arc::new(file))),
        Err(ReadError::Refused(refusal)) => Ok(Err(*refusal)),
        Err(ReadError::Io(error)) => Err(error.into()),
    }
}

/// As if it lacked these rows, which are in order.
pub(crate) async fn without(feed: &Arc<Feed>, file: Arc<ReadFile>, omitted: &[At]) -> Result<Arc<ReadFile>> {
    if omitted.is_empty() {
        return Ok(file);
    }
    let feed = feed.clone();
    let omitted = omitted.to_vec();
    let parts = file.parts.clone();
    let reading = tokio::task::spawn_blocking(move || file.reading.without(&feed, &file.parts, &omitted)).await??;
    Ok(Arc::new(ReadFile { parts, reading: Arc::new(reading) }))
}

/// What can be read of a file that is refused, by the reader or by a later rule.
pub(crate) async fn salvage(feed: &Arc<Feed>, file: &ReadOutcome) -> Result<Salvage> {
    let feed = feed.clone();
    match file {
        Err(refusal) => Ok(refusal.salvage.clone()),
        Ok(file) => {
            let parts = file.parts.clone();
            Ok(tokio::task::spawn_blocking(move || salvage::salvage(&feed, &parts, &[])).await??)
        }
    }
}
