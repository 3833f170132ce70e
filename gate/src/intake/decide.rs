//! From a file that has been read to its loads, in phases: omit, screen, gather, plan, record. Its feed is locked.

use std::collections::HashMap;
use std::sync::Arc;

use loadgate_core::decide::doubts::{Judged, Precedents};
use loadgate_core::decide::flags::with_correction;
use loadgate_core::decide::omissions as left_out;
use loadgate_core::decide::planned_load::{PlannedLoad, SlotHistory};
use loadgate_core::decide::quarantine::{KeyHistory, Screening};
use loadgate_core::decide::table::ArrivalFacts;
use loadgate_core::read::{At, Refusal, Shape};
use loadgate_core::{Act, Load, LoadId, SlotId, Subject, limits};
use sqlx::PgConnection;

use super::current::CurrentArrival;
use super::facts::gaps::{self, Gaps};
use super::facts::{flags, history, kept_out, omissions, precedents, screening, seen_keys, volumes};
use super::file::{self, ReadFile, ReadOutcome};
use super::receive::staging::Staged;
use super::{erased, record, rows};
use crate::manifest::write;
use crate::manifest::write::Provenance;
use crate::open::quarantines::settle;
use crate::operation::Change;
use crate::{Error, Result, invalid};

#[must_use]
#[derive(PartialEq)]
pub(super) enum Decided {
    Recorded,
    /// Some staged rows are not wanted after all. The change must be discarded, and the file decided without them.
    WrongGuess,
}

/// What is known of a file that passes rules 1 to 3.
struct Gathered {
    facts: ArrivalFacts,
    gaps: Gaps,
    doubts: Judged,
    precedents: Precedents,
    histories: Vec<SlotHistory>,
}

/// With no staged rows, no guess can prove wrong.
pub(super) async fn unstaged(change: &mut Change, arrival: &CurrentArrival<'_>, file: ReadOutcome) -> Result<()> {
    decide(change, arrival, file, None).await.map(drop)
}

pub(super) async fn decide(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
    staged: Option<Staged>,
) -> Result<Decided> {
    match erased::at_the_door(change, arrival, &file).await? {
        None => decide_as_read(change, arrival, file, staged).await,
        Some(_) if staged.is_some() => Ok(Decided::WrongGuess),
        Some((feed, file)) => {
            let arrival = CurrentArrival { feed: &feed, caveat: arrival.caveat.clone(), ..*arrival };
            Box::pin(decide_as_read(change, &arrival, Ok(file), None)).await
        }
    }
}

async fn decide_as_read(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
    staged: Option<Staged>,
) -> Result<Decided> {
    let (file, omitted) = omit(change.db(), arrival, file).await?;
    let (whole, facts, quarantine) = screen(change.db(), arrival, &file).await?;
    if staged.is_some() && (quarantine.is_some() || !omitted.is_empty()) {
        return Ok(Decided::WrongGuess);
    }
    let mut shape = shape_of(change.db(), arrival, &file, &whole, omitted).await?;
    let file = match (&quarantine, &file) {
        (None, Ok(file)) => file,
        (Some(refusal), _) | (None, Err(refusal)) if facts.is_reopened => {
            return Err(invalid!(
                "Under today's feed this file would be quarantined, so nothing was changed. {refusal}"
            ));
        }
        (Some(refusal), _) | (None, Err(refusal)) => {
            let salvage = file::salvage(&arrival.feed.feed, &file).await?;
            return record::quarantine(change, arrival, &shape, &whole, (refusal, salvage))
                .await
                .map(|()| Decided::Recorded);
        }
    };
    let known = gather(change.db(), arrival, file, &whole, facts).await?;
    let Some(plan) = plan(change, arrival, file, &whole, &known, staged).await? else {
        return Ok(Decided::WrongGuess);
    };
    let summary = arrival.feed.feed.delivery.overlap().map(|_| PlannedLoad::sentence(&plan));
    add_findings(&mut shape, &known, &plan, summary.is_some());

    let from = record::reading(change, arrival, &shape, &whole, None, summary.as_deref()).await?;
    record::loads(change, arrival, from, plan, &HashMap::new()).await?;
    if let Some(summary) = summary {
        let subject = Subject { arrival_id: Some(arrival.id), ..Subject::feed(&arrival.feed.feed.name) };
        change.note(subject, Act::ArrivalSifted { summary });
    }
    volumes::note_ended_days(change, arrival.feed, from.reading).await?;
    gaps::note(change, arrival, from.reading, &known.gaps.within).await?;
    let days = whole.slots.iter().flat_map(|slot| slot.row_dates.iter().copied()).collect();
    settle::settle(change, arrival.feed, days).await?;
    Ok(Decided::Recorded)
}

/// Decides the slots of `retries` once more, within their reading. Nothing counts by this, and only what comes to wait
/// is recorded.
pub(super) async fn again(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: &Arc<ReadFile>,
    reading: i64,
    retries: &HashMap<SlotId, LoadId>,
) -> Result<()> {
    let mut whole = Screening::new(&arrival.feed.feed, arrival.sent, Ok(&file.reading));
    // It has passed, whatever has become of its waivers.
    whole.waive(&whole.keyless_vendors.clone());
    let facts = ArrivalFacts { is_judged_again: true, ..whole.judge(&KeyHistory::default()).0 };
    let mut known = gather(change.db(), arrival, file, &whole, facts).await?;
    known.histories.iter_mut().for_each(|history| history.facts.is_settled = !retries.contains_key(&history.id));
    let mut plan = plan(change, arrival, file, &whole, &known, None).await?.unwrap_or_default();
    plan.retain(PlannedLoad::waits);
    record::loads(change, arrival, Provenance { feed: arrival.feed, arrival: arrival.id, reading }, plan, retries).await
}

/// Takes out the rows that people have left out before, unless a person has the file read again.
async fn omit(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
) -> Result<(ReadOutcome, Vec<At>)> {
    match file {
        Ok(file) if arrival.sent.reopening.is_none_or(|reopening| reopening.was_quarantined) => {
            let omitted = omissions::of(db, arrival, &file).await?;
            Ok((Ok(file::without(&arrival.feed.feed, file, &omitted).await?), omitted))
        }
        other => Ok((other, Vec::new())),
    }
}

/// Rules 1 to 3, with the quarantine if there is one.
async fn screen<'a>(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'a>,
    file: &'a ReadOutcome,
) -> Result<(Screening<'a>, ArrivalFacts, Option<Refusal>)> {
    let mut whole = Screening::new(&arrival.feed.feed, arrival.sent, file.as_ref().map(|file| &*file.reading));
    if !whole.keyless_vendors.is_empty() {
        whole.waive(&screening::waived(db, arrival.feed.id, &whole.keyless_vendors).await?);
    }
    let (facts, quarantine) = whole.judge(&screening::key_history(db, arrival, &whole).await?);
    Ok((whole, facts, quarantine))
}

/// What the reading records besides its loads, whether or not the file passes.
async fn shape_of(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: &ReadOutcome,
    whole: &Screening<'_>,
    omitted: Vec<At>,
) -> Result<Shape> {
    let mut shape = file.as_ref().map(|file| file.reading.shape.clone()).unwrap_or_default();
    let drift = screening::drift(db, arrival, &whole.slots, &shape.headers).await?;
    shape.notices.extend(drift.into_iter().chain(arrival.caveat.clone()).chain(left_out::notice(&omitted)));
    shape.omitted = omitted;
    // Only those that hold the file are kept, and they are not known yet.
    shape.doubts.clear();
    Ok(shape)
}

async fn gather(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: &Arc<ReadFile>,
    whole: &Screening<'_>,
    facts: ArrivalFacts,
) -> Result<Gathered> {
    let gaps = gaps::of(db, arrival, &whole.slots).await?;
    let (doubts, precedents) = precedents::judge(db, arrival.feed, &file.reading).await?;
    let histories = history::of(db, arrival, file, &whole.slots).await?;
    Ok(Gathered { facts, gaps, doubts, precedents, histories })
}

/// Decides each slot, and stores the rows that could count. `None` if staged rows are not among those.
async fn plan<'a>(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: &Arc<ReadFile>,
    whole: &'a Screening<'_>,
    known: &'a Gathered,
    staged: Option<Staged>,
) -> Result<Option<Vec<PlannedLoad<'a>>>> {
    let feed = &arrival.feed.feed;
    let ids = match &staged {
        Some(staged) => staged.ids.clone(),
        None => write::new_ids(change, known.histories.len()).await?,
    };
    let mut plan = PlannedLoad::all(&ids, &whole.slots, &known.histories, &known.facts);
    let staged_places = staged.map(|staged| staged.hand_over(&mut plan)).unwrap_or_default();
    if staged_places.iter().any(|&place| plan[place].needs_sifting(feed, &known.facts)) {
        return Ok(None);
    }
    settle(change.db(), arrival, file, known, &mut plan).await?;
    kept_out::note(change.db(), feed, &mut plan).await?;
    PlannedLoad::note_precedents(&mut plan, &known.doubts, &known.precedents);
    Ok(staged_places.iter().all(|&place| plan[place].could_count()).then_some(plan))
}

/// A load that comes to wait needs all of its rows, and those can raise further flags. Each round but the last moves
/// some load on: to waiting, to raising a question, or to having all of its rows. That bounds the rounds.
async fn settle(
    db: &mut PgConnection,
    arrival: &CurrentArrival<'_>,
    file: &Arc<ReadFile>,
    known: &Gathered,
    plan: &mut [PlannedLoad<'_>],
) -> Result<()> {
    let facts = &known.facts;
    for _ in 0..=3 * plan.len() {
        // The rows go first, so that SQL can compare them.
        rows::store(db, arrival, facts, file.clone(), plan).await?;
        seen_keys::note_sharers(db, arrival, plan).await?;
        PlannedLoad::judge_overlap(plan, &arrival.feed.feed, facts);
        PlannedLoad::sort_questions(plan, facts);
        rows::store(db, arrival, facts, file.clone(), plan).await?;
        flags::raise(db, arrival, facts, plan, &known.gaps, &known.doubts.holding).await?;
        if !PlannedLoad::sort_questions(plan, facts) && !plan.iter().any(PlannedLoad::lacks_rows) {
            return Ok(());
        }
    }
    Err(Error::internal("the decisions of a file did not settle"))
}

fn add_findings(shape: &mut Shape, known: &Gathered, plan: &[PlannedLoad<'_>], overlaps: bool) {
    shape.notices.extend(with_correction::notice(
        &known.gaps.within.iter().filter(|load| load.confirmation.is_none()).map(Load::named).collect::<Vec<_>>(),
    ));
    shape.notices.extend(known.doubts.notices.iter().cloned());
    shape.doubts = known.doubts.holding.iter().take(limits::REPORTED_PROBLEMS).cloned().collect();
    // Files that overlap bring their old doubts with them every time.
    shape.doubts.retain(|doubt| !overlaps || plan.iter().any(|load| load.could_count() && load.is_concerned_by(doubt)));
}
