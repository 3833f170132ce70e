//! Turns a reading into loads, rows and events. The feed must be locked.

use serde_json::{Value as Json, json};

use super::new_load::{Candidate, Filed, NewLoad};
use super::verdict::{self, Verdict};
use super::{Occasion, ReadFile, ReadOutcome, drift, flags, gaps, history, message, rows};
use crate::db::change::Change;

use crate::domain::chain::{Action, Subject};
use crate::domain::codes::Status;
use crate::domain::decision::{SlotFacts, decide};
use crate::domain::ids::LoadId;
use crate::domain::slot::vendor_key;
use crate::service::{Error, Result, reviews};

pub(super) async fn decide_and_write(change: &mut Change, occasion: &Occasion<'_>, file: ReadOutcome) -> Result<()> {
    let feed = occasion.feed;
    let verdict = verdict::judge(change.db(), occasion, file.as_ref().map(|file| &*file.reading)).await?;
    let sound_slots = if verdict.quarantine.is_none() { &verdict.slots[..] } else { &[] };
    let left_out = gaps::left_out(change.db(), occasion, sound_slots).await?;
    let reading = insert_reading(change, occasion, file.as_deref().ok(), &verdict, gaps::notice(&left_out)).await?;
    let file = match (&verdict.quarantine, &file) {
        (None, Ok(file)) => file,
        (Some(refusal), _) | (None, Err(refusal)) if verdict.facts.is_reopened => {
            return Err(Error::Invalid(format!(
                "Under today's feed this file would be quarantined, so nothing was changed. {refusal}"
            )));
        }
        (Some(refusal), _) | (None, Err(refusal)) => {
            let id = new_ids(change, 1).await?[0];
            let load = NewLoad::spanning(
                id,
                feed.version,
                &verdict.slots,
                Status::Quarantined,
                refusal.reason,
                refusal.to_string(),
            );
            return insert_quarantine(change, occasion, reading, load).await;
        }
    };

    // Flags only choose between counting and waiting, so the rows can be stored first, where SQL can compare them.
    let histories = history::of(change.db(), feed, file, &verdict.slots).await?;
    let ids = new_ids(change, histories.len()).await?;
    let candidates = ids.iter().zip(&verdict.slots).zip(&histories).map(|((&id, slot), history)| Candidate {
        id,
        slot,
        history,
        decision: decide(&verdict.facts, &history.facts),
        flags: Vec::new(),
        unusual_volume: None,
        key_digests: Vec::new(),
        supersedes: Vec::new(),
    });
    let mut candidates: Vec<Candidate<'_>> = candidates.collect();
    rows::store(change.db(), &feed.feed, file.clone(), &mut candidates).await?;
    flags::raise(change.db(), occasion, &mut candidates, &left_out).await?;

    let decided = candidates.into_iter().map(|mut load| {
        let facts = SlotFacts { first_flag: load.flags.first().map(|flag| flag.flag), ..load.history.facts.clone() };
        load.decision = decide(&verdict.facts, &facts);
        let message = message::explain(occasion, &load);
        NewLoad::decided(feed.version, load, message)
    });
    let mut loads: Vec<NewLoad> = decided.collect();
    let is_pending = |load: &NewLoad| load.status == Status::CorrectionPending;
    if loads.iter().any(is_pending) {
        let review = reviews::open_correction(change, feed, occasion.arrival).await?;
        loads.iter_mut().filter(|load| is_pending(load)).for_each(|load| load.review_id = Some(review));
    }
    insert_loads(change, occasion, reading, &loads).await?;
    if histories.iter().any(|history| !history.stored.is_empty()) {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(())
}

async fn new_ids(change: &mut Change, count: usize) -> Result<Vec<LoadId>> {
    let ids = sqlx::query_scalar!(
        r#"SELECT nextval('loadgate.loads_id_seq') AS "id!: LoadId" FROM generate_series(1, $1)"#,
        count as i32
    );
    Ok(ids.fetch_all(change.db()).await?)
}

async fn insert_reading(
    change: &mut Change,
    occasion: &Occasion<'_>,
    file: Option<&ReadFile>,
    verdict: &Verdict,
    notice: Option<String>,
) -> Result<i64> {
    let mut shape = file.map(|file| file.reading.shape.clone()).unwrap_or_default();
    shape.notices.extend(drift::notices(change.db(), occasion, &verdict.slots, &shape.headers).await?);
    shape.notices.extend(notice);
    let refusal = verdict.quarantine.as_ref();
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.readings
             (arrival_id, read_by, reopening_comment, headers, skipped_rows, notices, problems, problem_count, keyless_vendors)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id",
        occasion.arrival.0,
        occasion.actor.id.0,
        occasion.reopening.map(|reopening| reopening.comment),
        &shape.headers,
        shape.skipped_rows as i64,
        &shape.notices,
        json!(refusal.map_or(&[][..], |refusal| &refusal.problems)),
        refusal.map_or(0, |refusal| refusal.problem_count as i64),
        &verdict.keyless_vendors
    );
    Ok(insert.fetch_one(change.db()).await?)
}

async fn insert_loads(change: &mut Change, occasion: &Occasion<'_>, reading: i64, loads: &[NewLoad]) -> Result<()> {
    sqlx::query!(
        "INSERT INTO loadgate.loads (
             reading_id, arrival_id, feed_id, id, feed_version, slot_id, vendor, vendor_key, business_date, batch,
             first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
             status, reason, flags, flag_notes, unusual_volume, supersedes, message, duplicate_of, same_as, same_as_together, review_id)
         SELECT $1, $2, $3, id, feed_version, slot_id, vendor, vendor_key, business_date, batch,
             first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
             status, reason, flags, flag_notes, unusual_volume, supersedes, message, duplicate_of, same_as, same_as_together, review_id
         FROM jsonb_populate_recordset(NULL::loadgate.loads, $4)",
        reading,
        occasion.arrival.0,
        occasion.feed.id.0,
        json!(loads)
    )
    .execute(change.db())
    .await?;
    for load in loads {
        let subject = Subject {
            vendor: load.vendor.clone(),
            arrival_id: Some(occasion.arrival),
            load_id: Some(load.id),
            review_id: load.review_id,
            ..Subject::feed(&occasion.feed.feed.name)
        };
        change.record(Action::LoadDecided, subject, Json::Null, json!(load));
        if load.status == Status::Accepted {
            change.note_counting(load.id, true);
        }
    }
    Ok(())
}

async fn insert_quarantine(
    change: &mut Change,
    occasion: &Occasion<'_>,
    reading: i64,
    mut load: NewLoad,
) -> Result<()> {
    let (id, feed, submission) = (load.id, &occasion.feed.feed, occasion.submission);
    let vendor = load.vendor.clone().or(submission.vendor.clone()).or(feed.fixed_vendor().map(str::to_owned));
    let (key, date) = (
        vendor.as_deref().map(vendor_key),
        submission.execution_date.map(|date| feed.business_date(date)).or(load.business_date),
    );
    load.filed_under = Some(Filed { vendor_key: key.clone(), business_date: date });
    insert_loads(change, occasion, reading, &[load]).await?;
    sqlx::query!(
        "INSERT INTO loadgate.quarantines
         SELECT load.id, load.feed_id, $2, $3, $4, (received_at AT TIME ZONE 'UTC')::date, arrival_id, reading_id, reason, file_sha256, received_at
         FROM loadgate.loads load JOIN loadgate.arrivals arrival ON arrival.id = arrival_id WHERE load.id = $1", id.0, vendor, key, date
    )
    .execute(change.db())
    .await?;
    Ok(())
}
