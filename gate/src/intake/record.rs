//! The last phase: a reading and its loads go on record, with the review that any of them waits in.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::quarantine::Screening;
use loadgate_core::decide::questions::joined_reviews;
use loadgate_core::read::salvage::Salvage;
use loadgate_core::read::{Refusal, Shape};
use loadgate_core::{LoadId, Reason, SlotId};
use serde_json::json;

use super::current::CurrentArrival;
use crate::manifest::write::{self, Entry, Provenance};
use crate::open::quarantines::settle;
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
    (refusal, mut salvage): (&Refusal, Salvage),
) -> Result<()> {
    settle::narrow(change.db(), arrival.feed, &mut salvage, whole.sent_for()).await?;

    let from = reading(change, arrival, shape, whole, Some(refusal), None).await?;
    let id = write::new_ids(change, 1).await?[0];
    let (load, vendor) = NewLoad::quarantined(id, arrival.feed.version, whole, refusal, &salvage);
    let sent_for = load.filed_under.as_ref().and_then(|filed| filed.business_date);
    settle::fall_back(&mut salvage, vendor.as_deref().unwrap_or_default(), sent_for);
    write::quarantine(change, from, load, vendor).await?;
    settle::note_rows(change.db(), arrival.feed, id, &salvage).await
}

/// `retries` are the loads, by slot, that these hold the rows of from now on.
pub(super) async fn loads(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    from: Provenance<'_>,
    plan: Vec<PlannedLoad<'_>>,
    retries: &HashMap<SlotId, LoadId>,
) -> Result<()> {
    let feed = arrival.feed;
    let ids: Vec<LoadId> = plan.iter().map(|load| load.id).collect();
    let meets_others = plan.iter().any(|load| !load.history.stored.is_empty());
    let joined = if plan.iter().any(|load| load.decision.reason == Reason::Reopened) {
        BTreeMap::new()
    } else {
        joined_reviews(&plan)
    };
    let own_review = match arrival.review {
        _ if plan.iter().all(|load| !load.waits() || joined.contains_key(&load.id)) => None,
        Some(shared) => Some(shared),
        None => Some(reviews::open_correction(change, feed, arrival.id).await?),
    };
    let mut entries = Vec::new();
    let mut heirs = BTreeMap::new();
    for planned in plan {
        let mut load = NewLoad::decided(&feed.feed, feed.version, &planned, arrival.sent.reopening);
        load.review_id = joined.get(&planned.id).copied().or(own_review).filter(|_| planned.waits());
        load.in_place_of = retries.get(&planned.history.id).copied();
        if let Some(old) = planned.continued().filter(|old| old.review_id == load.review_id) {
            load.take_place_of(old);
            heirs.insert(old.id, load.id);
        }
        if planned.repeated_rows().is_some() {
            entries.extend(load.repeated(write::new_ids(change, 1).await?[0], &planned).map(Entry::without_rows));
        }
        entries.push(Entry { load, digests: planned.digests });
    }
    entries.sort_by_key(|entry| entry.load.id);
    write::enter(change, from, entries).await?;
    for review in BTreeSet::from_iter(joined.into_values()) {
        reviews::take_over(change, &feed.feed.name, review, arrival.id, &heirs).await?;
    }
    if meets_others {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(())
}
