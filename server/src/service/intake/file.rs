//! A file, read under its feed.

use std::path::Path;
use std::sync::Arc;

use loadgate_core::read::{At, Parts, ReadError, Reading, Refusal};
use loadgate_core::{Feed, read};

use crate::service::Result;

/// A file that passes rule 1, kept unpacked so that its rows can be read again.
pub(in crate::service) struct ReadFile {
    pub parts: Arc<Parts>,
    pub reading: Arc<Reading>,
}

pub(super) type ReadOutcome = Result<Arc<ReadFile>, Refusal>;

pub(in crate::service) async fn read_file(feed: &Arc<Feed>, path: &Path, filename: &str) -> Result<ReadOutcome> {
    open_file(feed, path, filename, None).await
}

pub(super) async fn open_file(
    feed: &Arc<Feed>,
    path: &Path,
    filename: &str,
    known: Option<Arc<Reading>>,
) -> Result<ReadOutcome> {
    let (feed, path, filename) = (feed.clone(), path.to_owned(), filename.to_owned());
    let outcome = tokio::task::spawn_blocking(move || {
        let parts = Parts::open_under(feed.file.edition, &path, &filename)?;
        Ok(ReadFile {
            reading: known.map_or_else(|| read::read(&feed, &parts).map(Arc::new), Ok)?,
            parts: Arc::new(parts),
        })
    });
    match outcome.await? {
        Ok(file) => Ok(Ok(Arc::new(file))),
        Err(ReadError::Refused(refusal)) => Ok(Err(*refusal)),
        Err(ReadError::Io(error)) => Err(error.into()),
    }
}

/// As if it lacked these rows, which are in order.
pub(in crate::service) async fn without(
    feed: &Arc<Feed>,
    file: Arc<ReadFile>,
    omitted: &[At],
) -> Result<Arc<ReadFile>> {
    if omitted.is_empty() {
        return Ok(file);
    }
    let (feed, omitted, parts) = (feed.clone(), omitted.to_vec(), file.parts.clone());
    let reading = tokio::task::spawn_blocking(move || file.reading.without(&feed, &file.parts, &omitted)).await??;
    Ok(Arc::new(ReadFile { parts, reading: Arc::new(reading) }))
}
