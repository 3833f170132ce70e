//! How what has been erased is known again, so that a later file is decided as it would have been.

use std::collections::HashMap;

use itertools::Itertools;
use loadgate_core::decide::fingerprint::RowHash;
use loadgate_core::feed::change::comparable_columns;
use loadgate_core::sensitive::{ErasedCell, ErasedCells};
use loadgate_core::{Column, FeedId, LoadId, ReviewId};
use sqlx::PgConnection;

use crate::Result;
use crate::db::rows;
use crate::db::types::{ids, numbers};
use crate::feeds::{self, Versioned};

pub(super) async fn all_cells(db: &mut PgConnection, feed: FeedId) -> Result<Vec<ErasedCell>> {
    let cells = sqlx::query_as!(
        ErasedCell,
        "SELECT sha256, byte_count, erased, for_ties FROM loadgate.erased_cells WHERE feed_id = $1",
        feed.0
    );
    Ok(cells.fetch_all(db).await?)
}

pub(crate) async fn cells(db: &mut PgConnection, feed: FeedId) -> Result<ErasedCells> {
    all_cells(db, feed).await.map(ErasedCells::of)
}

/// For each erased cell of which ties need more than is stored: what they read in its place.
pub(crate) async fn for_ties(db: &mut PgConnection, feed: FeedId) -> Result<HashMap<String, String>> {
    Ok(all_cells(db, feed).await?.into_iter().filter_map(|cell| Some((cell.erased, cell.for_ties?))).collect())
}

/// Of rows that are about to go, over the columns on which a resend with or without its keys is compared.
pub(super) async fn keep_row_hashes(
    db: &mut PgConnection,
    feed: &Versioned,
    version: i32,
    loads: &[LoadId],
) -> Result<()> {
    let own = [feeds::by_name(&mut *db, &feed.feed.name, Some(version)).await?.feed];
    for has_keys in [true, false] {
        let columns = comparable_columns(&feed.feed, has_keys, &own);
        for (load, hashes) in rows::hashes_by_load(db, &feed.feed, loads, &columns).await? {
            sqlx::query!(
                "INSERT INTO loadgate.erased_rows VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
                load.0,
                &names(&columns),
                hashes.as_flattened()
            )
            .execute(&mut *db)
            .await?;
        }
    }
    Ok(())
}

pub(crate) async fn row_hashes(
    db: &mut PgConnection,
    loads: &[LoadId],
    columns: &[Column],
) -> sqlx::Result<Vec<(LoadId, Vec<RowHash>)>> {
    let kept = sqlx::query!(
        "SELECT load_id, hashes FROM loadgate.erased_rows WHERE load_id = ANY ($1) AND columns = $2
           AND EXISTS (SELECT FROM loadgate.erased_loads gone WHERE gone.load_id = erased_rows.load_id
             AND NOT has_rows)",
        &numbers(loads),
        &names(columns)
    );
    kept.map(|own| (LoadId(own.load_id), own.hashes.as_chunks().0.to_vec())).fetch_all(db).await
}

fn names(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| column.name.clone()).collect_vec()
}

/// Those of `loads` whose rows have gone with their file, and the review by which the first did.
pub(crate) async fn without_rows(
    db: impl sqlx::PgExecutor<'_>,
    loads: &[LoadId],
) -> Result<(Vec<LoadId>, Option<ReviewId>)> {
    let gone = sqlx::query!(
        r#"SELECT coalesce(array_agg(load_id), '{}') AS "loads!", min(review_id) AS review FROM loadgate.erased_loads
           WHERE load_id = ANY ($1) AND NOT has_rows"#,
        &numbers(loads)
    );
    let gone = gone.fetch_one(db).await?;
    Ok((ids(gone.loads), gone.review.map(ReviewId)))
}
