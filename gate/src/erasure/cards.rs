//! The card numbers that feeds hold: those that earlier releases let in, and those of refused files.

use std::collections::BTreeSet;

use itertools::Itertools;
use loadgate_core::read::{Parts, ReadError, card_columns};
use loadgate_core::sensitive::cards::{CardWatch, sightings};
use sqlx::PgConnection;

use super::rows;
use crate::Result;
use crate::db::blobs;
use crate::feeds::Versioned;

pub(super) async fn of(db: &mut PgConnection, feeds: &[Versioned]) -> Result<BTreeSet<u64>> {
    let mut numbers = BTreeSet::new();
    for feed in feeds {
        let files = sqlx::query_file!("sql/erasure/arrivals.sql", feed.id.0, 0).fetch_all(&mut *db).await?;
        for file in files.into_iter().filter(|file| file.erased_by.is_none()).unique_by(|file| file.sha256.clone()) {
            let bytes = blobs::to_file(db, &file.sha256.into()).await?;
            let feed = feed.feed.clone();
            let columns =
                tokio::task::spawn_blocking(move || match Parts::open_under(&feed.file, &bytes, &file.filename) {
                    Ok(parts) => card_columns(&feed.file, &parts),
                    Err(ReadError::Refused(_)) => Ok(Vec::new()),
                    Err(ReadError::Io(error)) => Err(error),
                });
            numbers.extend(columns.await??.into_iter().flat_map(|column| column.numbers).map(|(_, digits)| digits));
        }
        numbers.extend(in_stored_rows(db, feed).await?);
    }
    Ok(numbers)
}

/// Each column over all of its files: that finds those that came one a day, and those whose file is gone.
async fn in_stored_rows(db: &mut PgConnection, feed: &Versioned) -> Result<Vec<u64>> {
    let mut columns = rows::columns(db, feed).await?;
    columns.retain(|column| column.today.as_ref().is_none_or(|today| !feed.feed.is_no_card(today)));
    let mut watches = vec![CardWatch::default(); columns.len()];
    let see = |_, cells: &[&str]| {
        for (watch, cell) in watches.iter_mut().zip(cells) {
            sightings(cell).for_each(|sighting| watch.see(0, sighting));
        }
    };
    if !columns.is_empty() {
        rows::for_each(db, feed, (&columns, None), see).await?;
    }
    let cards = watches.into_iter().zip(&columns).flat_map(|(watch, column)| watch.cards(&column.name));
    Ok(cards.map(|(_, digits)| digits).collect())
}
