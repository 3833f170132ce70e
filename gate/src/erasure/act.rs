//! What an approved erasure does, within the transaction that approves it. Every feed is locked.

use std::collections::BTreeSet;

use itertools::Itertools;
use loadgate_core::sensitive::{Needle, Rewriting};
use loadgate_core::{Act, Actor, ArrivalId, Digest, LoadId, Review, ReviewId, Subject};
use serde_json::{Value as Json, json};
use sqlx::AssertSqlSafe;

use super::rows::Hits;
use super::{Request, known, messages, seal, search, ties};
use crate::db::feed_table::table;
use crate::db::types::ids;
use crate::feeds::{self, Versioned};
use crate::operation::Change;
use crate::{Result, audit, conflict, intake, reviews};

pub(crate) async fn erase(change: &mut Change, actor: &Actor, review: &Review) -> Result<()> {
    let mut request = Request::of(change.db(), review.id).await?;
    let places = request.search(change.db()).await?;
    let needle = request.needle()?;
    let arrivals = request.found.files.iter().map(|file| file.arrival_id.0).collect_vec();
    if needle.is_none() {
        search::refuse_if_counted(change.db(), &request.found).await?;
        for open in request.found.files.iter().filter_map(|file| file.review_id).unique().collect_vec() {
            let rejected = reviews::reject_its_file(
                change,
                actor,
                open,
                &format!("The file was erased, by review {}.", review.id),
            )
            .await?;
            intake::judge_again(change, actor, &rejected, &[]).await?;
        }
    }
    let attached = request.found.attachments.iter().map(|file| file.sha256.clone()).collect_vec();
    let loads = erase_bytes(change, review.id, &arrivals, &attached).await?;
    match &needle {
        Some(needle) => {
            let matched = ties::Before::of(change.db(), &places.hits).await?;
            for (feed, hits) in places.hits {
                erase_cells(change, review.id, &feed, (needle, hits)).await?;
            }
            matched.keep(change.db()).await?;
        }
        None => erase_rows(change, review.id, &loads).await?,
    }
    crate::open::kept::forget(change.db()).await?;
    let relearned = messages::erase(change.db(), review.id, &request, needle.as_ref()).await?;
    seal::loads(change, review.id, &loads, &relearned).await?;
    sqlx::query!(
        "WITH samples AS (DELETE FROM loadgate.samples WHERE user_id = ANY ($3)),
              filters AS (DELETE FROM loadgate.search_filters WHERE load_id = ANY ($4))
         UPDATE loadgate.erasures SET sought = NULL, found = $2, erased_at = loadgate.clock() WHERE review_id = $1",
        review.id.0,
        json!(request.found),
        &places.samples,
        &loads
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Its review has been rejected.
pub(crate) async fn forget(change: &mut Change, review: ReviewId) -> Result<()> {
    sqlx::query!("UPDATE loadgate.erasures SET sought = NULL WHERE review_id = $1", review.0)
        .execute(change.db())
        .await?;
    Ok(())
}

/// For a file that has just brought what `review` erased. Its own loads are sealed as they are written.
pub(crate) async fn erase_files(change: &mut Change, review: ReviewId, arrival: ArrivalId) -> Result<()> {
    let loads = erase_bytes(change, review, &[arrival.0], &[]).await?;
    seal::loads(change, review, &loads, &Default::default()).await
}

/// Returns the loads of those bytes that store rows. They are checked first, or an erasure would cover up a tampering.
async fn erase_bytes(change: &mut Change, review: ReviewId, arrivals: &[i64], attached: &[Digest]) -> Result<Vec<i64>> {
    let also = attached.iter().map(ToString::to_string).collect_vec();
    let twins = sqlx::query_scalar!("SELECT id FROM loadgate.arrivals WHERE file_sha256 = ANY ($1)", &also);
    let arrivals = [arrivals, &twins.fetch_all(change.db()).await?].concat();
    let files = sqlx::query_file!("sql/erasure/same_bytes.sql", &arrivals).fetch_all(change.db()).await?;
    let loads = files.iter().flat_map(|file| file.loads.clone()).collect_vec();
    if let Some(finding) = audit::verify::check_loads(change.db(), &loads).await?.first() {
        return Err(conflict!(
            "Nothing was erased, because `loadgate verify` would find a fault here. {}",
            finding.message
        ));
    }
    let hashes = files.iter().flat_map(|file| file.hashes.clone()).chain(also).collect_vec();
    let new = sqlx::query_scalar!(
        "SELECT sha256 FROM loadgate.blobs WHERE sha256 = ANY ($1)
         AND sha256 NOT IN (SELECT sha256 FROM loadgate.erased_files)",
        &hashes
    );
    let new = BTreeSet::from_iter(new.fetch_all(change.db()).await?);
    call(change.db(), review, json!({"files": new})).await?;
    let mut note = |subject: Subject, sha256: &str| {
        if new.contains(sha256) {
            change.note(
                Subject { review_id: Some(review), ..subject },
                Act::BytesErased { sha256: sha256.to_owned().into() },
            );
        }
    };
    for file in &files {
        let subject = Subject { arrival_id: Some(ArrivalId(file.id)), ..Subject::feed(&file.feed) };
        file.hashes.iter().dedup().for_each(|sha256| note(subject.clone(), sha256));
    }
    attached.iter().unique().for_each(|sha256| note(Subject::default(), sha256.as_str()));
    Ok(loads)
}

async fn erase_cells(
    change: &mut Change,
    review: ReviewId,
    feed: &Versioned,
    (needle, hits): (&Needle, Hits),
) -> Result<()> {
    let name = &feed.feed.name;
    let known = known::all_cells(change.db(), feed.id).await?;
    let words = ties::words(change.db(), feed, review, &hits).await?;
    let Rewriting { changes, cells } = Rewriting::of(needle, hits.cells, &known, &words);
    if cells.is_empty() {
        return Ok(());
    }
    let columns = hits.by_arrival.values().flat_map(|own| &own.columns).unique().collect_vec();
    let parts = json!({"feed": name, "loads": hits.loads, "columns": columns, "changes": changes, "cells": cells});
    call(change.db(), review, parts).await?;
    // They were worked out from the cells as they were.
    sqlx::query!(
        "DELETE FROM loadgate.replay_fingerprints USING loadgate.loads WHERE id = load_id AND feed_id = $1",
        feed.id.0
    )
    .execute(change.db())
    .await?;
    renew_statistics(change, feed).await?;
    let hash = sqlx::query_scalar!(
        r#"SELECT cells_sha256 AS "hash!" FROM loadgate.erased_cell_hashes
          WHERE feed = $1"#,
        name
    );
    let cells_sha256 = hash.fetch_one(change.db()).await?.into();
    let rows = hits.by_arrival.values().map(|own| own.rows).sum();
    change.note(Subject { review_id: Some(review), ..Subject::feed(name) }, Act::CellsErased { rows, cells_sha256 });
    Ok(())
}

async fn erase_rows(change: &mut Change, review: ReviewId, loads: &[i64]) -> Result<()> {
    let by_feed = sqlx::query!(
        r#"SELECT name, feed_version, array_agg(load.id) AS "loads!" FROM loadgate.loads load
           JOIN loadgate.feeds feed ON feed.id = feed_id
           WHERE load.id = ANY ($1) AND load.id NOT IN (SELECT load_id FROM loadgate.erased_rows) GROUP BY 1, 2"#,
        loads
    );
    for own in by_feed.fetch_all(change.db()).await? {
        let feed = feeds::by_name(change.db(), &own.name, None).await?;
        let loads: Vec<LoadId> = ids(own.loads);
        known::keep_row_hashes(change.db(), &feed, own.feed_version, &loads).await?;
        call(change.db(), review, json!({"feed": own.name, "loads": loads})).await?;
        renew_statistics(change, &feed).await?;
    }
    Ok(())
}

/// The planner's statistics hold sample values.
async fn renew_statistics(change: &mut Change, feed: &Versioned) -> Result<()> {
    sqlx::raw_sql(AssertSqlSafe(format!("ANALYZE {}", table(&feed.feed)))).execute(change.db()).await?;
    Ok(())
}

pub(super) async fn call(db: &mut sqlx::PgConnection, review: ReviewId, parts: Json) -> Result<()> {
    sqlx::query!("SELECT FROM loadgate.erase($1, $2)", review.0, parts).execute(db).await?;
    Ok(())
}
