//! Turns a reading into loads, rows and events. The feed must be locked.

use loadgate_core::decide::flags::with_correction;
use loadgate_core::decide::new_load::NewLoad;
use loadgate_core::decide::planned_load::PlannedLoad;
use loadgate_core::decide::quarantine::Screening;
use loadgate_core::read::{Refusal, Shape};
use loadgate_core::{Act, Load, LoadId, Status, Subject, limits};
use serde_json::json;

use super::current::CurrentArrival;
use super::file::ReadOutcome;
use super::{flags, gaps, history, lessons, rows, screening};
use crate::db::change::Change;
use crate::db::types::ids;
use crate::service::{Error, Result, reviews};

pub(super) async fn decide_and_write(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    file: ReadOutcome,
) -> Result<()> {
    let feed = arrival.feed;
    let mut whole = Screening::new(&feed.feed, arrival.sent, file.as_ref().map(|file| &*file.reading));
    if !whole.keyless_vendors.is_empty() {
        whole.waive(&screening::waived(change.db(), feed.id, &whole.keyless_vendors).await?);
    }
    let (facts, quarantine) = whole.judge(&screening::key_history(change.db(), arrival, &whole).await?);
    let passed = file.as_deref().ok().filter(|_| quarantine.is_none());
    let left_out = gaps::left_out(change.db(), arrival, passed.map_or(&[], |_| &whole.slots)).await?;
    let (judged, known) = match passed {
        Some(file) => lessons::judge(change.db(), feed, &file.reading).await?,
        None => Default::default(),
    };
    let mut shape = file.as_ref().map(|file| file.reading.shape.clone()).unwrap_or_default();
    shape.notices.extend(screening::drift(change.db(), arrival, &whole.slots, &shape.headers).await?);
    shape.notices.extend(with_correction::notice(&left_out.within.iter().map(Load::named).collect::<Vec<_>>()));
    shape.notices.extend(judged.notices.iter().cloned().chain(arrival.caveat.clone()));
    shape.doubts = judged.holding.iter().take(limits::REPORTED_PROBLEMS).cloned().collect();
    let reading = insert_reading(change, arrival, &shape, &whole, quarantine.as_ref()).await?;
    let file = match (&quarantine, &file) {
        (None, Ok(file)) => file,
        (Some(refusal), _) | (None, Err(refusal)) if facts.is_reopened => {
            let message =
                format!("Under today's feed this file would be quarantined, so nothing was changed. {refusal}");
            return Err(Error::Invalid(message));
        }
        (Some(refusal), _) | (None, Err(refusal)) => {
            return insert_quarantine(change, arrival, reading, &whole, refusal).await;
        }
    };

    let histories = history::of(change.db(), arrival, file, &whole.slots).await?;
    let ids = new_ids(change, histories.len()).await?;
    let mut planned = PlannedLoad::all(&ids, &whole.slots, &histories, &facts);
    loop {
        // The rows go first, so that SQL can compare them.
        rows::store(change.db(), &feed.feed, file.clone(), &mut planned).await?;
        flags::raise(change.db(), arrival, &facts, &mut planned, &left_out, &judged.holding).await?;
        if !PlannedLoad::hold_together(&mut planned, &facts) {
            break;
        }
    }
    PlannedLoad::note_lessons(&mut planned, &judged, &known);

    let decided = planned.into_iter().map(|load| NewLoad::decided(feed.version, load, arrival.sent.reopening));
    let mut loads: Vec<NewLoad> = decided.collect();
    let is_pending = |load: &NewLoad| load.status == Status::CorrectionPending;
    if loads.iter().any(is_pending) {
        let review = reviews::open_correction(change, feed, arrival.id).await?;
        loads.iter_mut().filter(|load| is_pending(load)).for_each(|load| load.review_id = Some(review));
    }
    insert_loads(change, arrival, reading, loads).await?;
    gaps::note(change, arrival, reading, &left_out.within).await?;
    if histories.iter().any(|history| !history.stored.is_empty()) {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(())
}

async fn new_ids(change: &mut Change, count: usize) -> Result<Vec<LoadId>> {
    let next = sqlx::query_scalar!(
        r#"SELECT nextval('loadgate.loads_id_seq') AS "id!" FROM generate_series(1, $1)"#,
        count as i32
    );
    Ok(ids(next.fetch_all(change.db()).await?))
}

async fn insert_reading(
    change: &mut Change,
    arrival: &CurrentArrival<'_>,
    shape: &Shape,
    whole: &Screening<'_>,
    refusal: Option<&Refusal>,
) -> Result<i64> {
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.readings (arrival_id, read_by, reopening_comment, headers, skipped_rows, notices, \
         problems,
                                        problem_count, keyless_vendors, edition, doubts, skipped)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING id",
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
        json!(shape.skipped)
    );
    Ok(insert.fetch_one(change.db()).await?)
}

async fn insert_loads(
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
        change.note(subject, Act::LoadDecided(Box::new(load)));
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
