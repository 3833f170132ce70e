//! The last phase: a reading and its loads go on record, with the review that any of them waits in.

use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::quarantine::Screening;
use loadgate_core::read::{Refusal, Shape};
use loadgate_core::{LoadId, Status};
use serde_json::json;

use super::current::CurrentArrival;
use crate::manifest::write::{self, Entry, Provenance};
use crate::operation::Change;
use crate::{Result, reviews};

pub(super) async fn reading<'a>(
    change: &mut Change,
    arrival: &CurrentArrival<'a>,
    shape: &Shape,
    whole: &Screening<'_>,
    refusal: Option<&Refusal>,
    summary: Option<&str>,
) -> Result<Provenance<'a>> {
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.readings (arrival_id, read_by, reopening_comment, headers, skipped_rows, notices, \
         problems,
                                        problem_count, keyless_vendors, edition, doubts, skipped, summary,
                                            omitted_lines)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) RETURNING id",
        arrival.id.0,
        arrival.actor.id.0,
        arrival.sent.reopening.map(|reopening| reopening.comment),
        &shape.headers,
        shape.skipped_rows as i64,
        &shape.notices,
        json!(refusal.map_or(&[][..], |refusal| &refusal.problems)),
        refusal.map_or(0, |refusal| refusal.problem_count as i64),
        &whole.keyless_vendors,
        arrival.feed.feed.file.edition.0,
        json!(shape.doubts),
        json!(shape.skipped),
        summary,
        json!(shape.omitted)
    );
    Ok(Provenance { feed: arrival.feed, arrival: arrival.id, reading: insert.fetch_one(change.db()).await? })
}

pub(super) async fn quarantine(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    shape: &Shape,
    whole: &Screening<'_>,
    refusal: &Refusal,
) -> Result<()> {
    let from = reading(change, arrival, shape, whole, Some(refusal), None).await?;
    let id = write::new_ids(change, 1).await?[0];
    let (load, vendor) = NewLoad::quarantined(id, arrival.feed.version, whole, refusal);
    write::quarantine(change, from, load, vendor).await
}

pub(super) async fn loads(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    from: Provenance<'_>,
    plan: Vec<PlannedLoad<'_>>,
) -> Result<()> {
    let feed = arrival.feed;
    let ids: Vec<LoadId> = plan.iter().map(|load| load.id).collect();
    let meets_others = plan.iter().any(|load| !load.history.stored.is_empty());
    let review = match arrival.review {
        _ if !plan.iter().any(PlannedLoad::waits) => None,
        Some(shared) => Some(shared),
        None => Some(reviews::open_correction(change, feed, arrival.id).await?),
    };
    let mut entries = Vec::new();
    for planned in plan {
        let mut load = NewLoad::decided(&feed.feed, feed.version, &planned, arrival.sent.reopening);
        load.review_id = review.filter(|_| load.status == Status::CorrectionPending);
        if let Some(rows) = planned.contained_rows() {
            entries.extend(load.contained(write::new_ids(change, 1).await?[0], rows).map(Entry::without_rows));
        }
        entries.push(Entry { load, digests: planned.digests });
    }
    entries.sort_by_key(|entry| entry.load.id);
    write::enter(change, from, entries).await?;
    if meets_others {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(())
}
