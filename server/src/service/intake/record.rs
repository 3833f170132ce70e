//! Turns a reading into loads, rows and events. The feed must be locked.

use super::staging::Staged;
use loadgate_core::decide::flags::with_correction;
use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::quarantine::Screening;
use loadgate_core::read::{Refusal, Shape};
use loadgate_core::{Act, Load, Status, Subject, limits};
use serde_json::json;

use super::current::CurrentArrival;
use super::file::ReadOutcome;
use super::{flags, gaps, history, lessons, omissions, rows, screening, seen_keys, volumes};
use crate::db::change::Change;
use crate::service::loads::new_ids;
use crate::service::{Error, Result, reviews};

pub(super) async fn decide_and_write(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
) -> Result<()> {
    decide_staged(change, arrival, file, None).await.map(drop)
}

/// False if some of the staged rows are not wanted after all. The change must then be dropped.
pub(super) async fn decide_staged(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
    staged: Option<Staged>,
) -> Result<bool> {
    let feed = arrival.feed;
    let (file, omitted) = match file {
        Ok(file) if arrival.sent.reopening.is_none_or(|reopening| reopening.was_quarantined) => {
            let omitted = omissions::of(change.db(), feed, &file).await?;
            (Ok(super::file::without(&feed.feed, file, &omitted).await?), omitted)
        }
        other => (other, Vec::new()),
    };
    let mut whole = Screening::new(&feed.feed, arrival.sent, file.as_ref().map(|file| &*file.reading));
    if !whole.keyless_vendors.is_empty() {
        whole.waive(&screening::waived(change.db(), feed.id, &whole.keyless_vendors).await?);
    }
    let (facts, quarantine) = whole.judge(&screening::key_history(change.db(), arrival, &whole).await?);
    if staged.is_some() && (quarantine.is_some() || !omitted.is_empty()) {
        return Ok(false);
    }
    let passed = file.as_deref().ok().filter(|_| quarantine.is_none());
    let left_out = gaps::left_out(change.db(), arrival, passed.map_or(&[], |_| &whole.slots)).await?;
    let (judged, known) = match passed {
        Some(file) => lessons::judge(change.db(), feed, &file.reading).await?,
        None => Default::default(),
    };
    let mut shape = file.as_ref().map(|file| file.reading.shape.clone()).unwrap_or_default();
    shape.notices.extend(screening::drift(change.db(), arrival, &whole.slots, &shape.headers).await?);
    shape.notices.extend(with_correction::notice(&left_out.within.iter().map(Load::named).collect::<Vec<_>>()));
    shape
        .notices
        .extend(judged.notices.iter().cloned().chain(arrival.caveat.clone()).chain(omissions::notice(&omitted)));
    shape.omitted = omitted;
    shape.doubts = judged.holding.iter().take(limits::REPORTED_PROBLEMS).cloned().collect();

    let file = match (&quarantine, &file) {
        (None, Ok(file)) => file,
        (Some(refusal), _) | (None, Err(refusal)) if facts.is_reopened => {
            let message =
                format!("Under today's feed this file would be quarantined, so nothing was changed. {refusal}");
            return Err(Error::Invalid(message));
        }
        (Some(refusal), _) | (None, Err(refusal)) => {
            let reading = insert_reading(change, arrival, &shape, &whole, Some(refusal), None).await?;
            return insert_quarantine(change, arrival, reading, &whole, refusal).await.map(|()| true);
        }
    };

    let histories = history::of(change.db(), arrival, file, &whole.slots).await?;
    let ids = match &staged {
        Some(staged) => staged.ids.clone(),
        None => new_ids(change, histories.len()).await?,
    };
    let mut planned = PlannedLoad::all(&ids, &whole.slots, &histories, &facts);
    let early = staged.map(|staged| staged.hand_over(&mut planned)).unwrap_or_default();
    if early.iter().any(|&place| planned[place].needs_sifting(&feed.feed, &facts)) {
        return Ok(false);
    }
    loop {
        // The rows go first, so that SQL can compare them.
        rows::store(change.db(), arrival, &facts, file.clone(), &mut planned).await?;
        seen_keys::note_sharers(change.db(), arrival, &mut planned).await?;
        PlannedLoad::judge_overlap(&mut planned, &feed.feed, &facts);
        rows::store(change.db(), arrival, &facts, file.clone(), &mut planned).await?;
        flags::raise(change.db(), arrival, &facts, &mut planned, &left_out, &judged.holding).await?;
        if !PlannedLoad::hold_together(&mut planned, &facts) && !planned.iter().any(PlannedLoad::lacks_rows) {
            break;
        }
    }
    if early.iter().any(|&place| !planned[place].could_count()) {
        return Ok(false);
    }
    rows::store_digests(change.db(), &feed.feed, &planned).await?;
    PlannedLoad::note_lessons(&mut planned, &judged, &known);
    let summary = feed.feed.delivery.overlap().map(|_| PlannedLoad::sentence(&planned));
    // Files that overlap bring their old doubts with them every time.
    shape.doubts.retain(|doubt| {
        summary.is_none() || planned.iter().any(|load| load.could_count() && load.is_concerned_by(doubt))
    });
    let reading = insert_reading(change, arrival, &shape, &whole, None, summary.as_deref()).await?;
    let mut loads = Vec::new();
    for planned in &planned {
        let load = NewLoad::decided(&feed.feed, feed.version, planned, arrival.sent.reopening);
        if let Some(rows) = planned.contained_rows() {
            loads.extend(load.contained(new_ids(change, 1).await?[0], rows));
        }
        loads.push(load);
    }
    loads.sort_by_key(|load| load.id);
    let is_pending = |load: &NewLoad| load.status == Status::CorrectionPending;
    if loads.iter().any(is_pending) {
        let review = match arrival.review {
            Some(shared) => shared,
            None => reviews::open_correction(change, feed, arrival.id).await?,
        };
        loads.iter_mut().filter(|load| is_pending(load)).for_each(|load| load.review_id = Some(review));
    }
    insert_loads(change, arrival, reading, loads).await?;
    if let Some(summary) = summary {
        change.note(
            Subject { arrival_id: Some(arrival.id), ..Subject::feed(&feed.feed.name) },
            Act::ArrivalSifted { summary },
        );
        volumes::note_ended_days(change, feed, reading).await?;
    }
    gaps::note(change, arrival, reading, &left_out.within).await?;
    if histories.iter().any(|history| !history.stored.is_empty()) {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(true)
}

pub(super) async fn insert_reading(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    shape: &Shape,
    whole: &Screening<'_>,
    refusal: Option<&Refusal>,
    summary: Option<&str>,
) -> Result<i64> {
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
    Ok(insert.fetch_one(change.db()).await?)
}

pub(super) async fn insert_loads(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    reading: i64,
    loads: Vec<NewLoad>,
) -> Result<()> {
    sqlx::query_file!("sql/intake/insert_loads.sql", reading, arrival.id.0, arrival.feed.id.0, json!(loads))
        .execute(change.db())
        .await?;
    for load in loads {
        let subject = Subject {
            vendor: load.vendor.clone(),
            arrival_id: Some(arrival.id),
            load_id: Some(load.id),
            review_id: load.review_id,
            ..Subject::feed(&arrival.feed.feed.name)
        };
        if load.status == Status::Accepted {
            change.note_counting(load.id, true);
        }
        change.note(subject, Act::LoadDecided(Box::new(load.without_cells())));
    }
    Ok(())
}

async fn insert_quarantine(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    reading: i64,
    whole: &Screening<'_>,
    refusal: &Refusal,
) -> Result<()> {
    let id = new_ids(change, 1).await?[0];
    let (load, vendor) = NewLoad::quarantined(id, arrival.feed.version, whole, refusal);
    let (key, date) = load.filed_under.clone().map(|filed| (filed.vendor_key, filed.business_date)).unwrap_or_default();
    let days = load.quarantined_days.clone().unwrap_or_default();
    insert_loads(change, arrival, reading, vec![load]).await?;
    let insert = sqlx::query_file!(
        "sql/intake/insert_quarantine.sql",
        id.0,
        vendor,
        key,
        date,
        days.has_no_others,
        json!(days.days)
    );
    Ok(insert.execute(change.db()).await.map(drop)?)
}
