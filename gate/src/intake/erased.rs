//! A file that brings what has been erased is decided as any other, but neither that text nor its bytes are kept.

use std::path::Path;
use std::sync::Arc;

use loadgate_core::{Reason, ReviewId};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use super::file::{ReadFile, ReadOutcome, read_file};
use crate::Result;
use crate::erasure::{self, known};
use crate::feeds::Versioned;
use crate::operation::Change;

/// Card numbers that have been erased before do not stop it.
pub(super) async fn past_known_cards(
    db: &mut PgConnection,
    feed: &Versioned,
    (path, filename): (&Path, &str),
    file: ReadOutcome,
) -> Result<ReadOutcome> {
    if file.as_ref().is_err_and(|refusal| refusal.reason == Reason::CardNumbers) {
        let cells = known::cells(db, feed.id).await?;
        if !cells.is_empty() {
            return read_file(&Arc::new(feed.feed.with_erased(cells)), path, filename).await;
        }
    }
    Ok(file)
}

/// The feed must be locked. If the file has erased cells: the feed and the reading under which to go on.
pub(super) async fn at_the_door(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: &ReadOutcome,
) -> Result<Option<(Versioned, Arc<ReadFile>)>> {
    let by = sqlx::query!(
        "SELECT loadgate.erased_by(arrival) AS of_bytes,
                (SELECT max(review_id) FROM loadgate.erased_cells WHERE feed_id = arrival.feed_id) AS of_cells
         FROM loadgate.arrivals arrival WHERE id = $1",
        arrival.id.0
    );
    let by = by.fetch_one(change.db()).await?;
    let mut erased = None;
    if let (Some(_), Ok(file)) = (by.of_cells, file) {
        let feed = Arc::new(arrival.feed.feed.with_erased(known::cells(change.db(), arrival.feed.id).await?));
        let (under, read) = (feed.clone(), file.clone());
        let reading = tokio::task::spawn_blocking(move || read.reading.under_erasures(&under, &read.parts)).await??;
        let file = reading.map(|reading| Arc::new(ReadFile { parts: file.parts.clone(), reading: Arc::new(reading) }));
        erased = file.map(|file| (Versioned { feed, ..arrival.feed.clone() }, file));
    }
    // Erased content may come again in a new encryption.
    if let Some(review) = by.of_bytes.or(by.of_cells.filter(|_| erased.is_some())) {
        erasure::erase_files(change, ReviewId(review), arrival.id).await?;
    }
    Ok(erased)
}
