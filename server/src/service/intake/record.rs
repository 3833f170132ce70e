//! Turns a reading into loads, rows and events. The feed must be locked.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use chrono::NaiveDate;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::history::{self, SlotHistory};
use super::verdict::{self, Verdict};
use super::{Admission, ReadFile, drift, message};
use crate::db::change::Change;
use crate::db::copy::copy_rows;
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::{KeyStatus, Reason, Status};
use crate::domain::decision::{Decision, decide};
use crate::domain::fingerprint::Digest;
use crate::domain::ids::{ArrivalId, LoadId, ReviewId, SlotId};
use crate::domain::money::Totals;
use crate::domain::slot::vendor_key;
use crate::read::{Refusal, SlotSummary};
use crate::service::{Error, Result, reviews};

/// A row of the manifest. The same JSON fills the table and the audit event, so that one can rebuild the other.
#[derive(Serialize)]
struct NewLoad {
    feed_version: i32,
    slot_id: Option<SlotId>,
    vendor: Option<String>,
    vendor_key: Option<String>,
    business_date: Option<NaiveDate>,
    batch: Option<String>,
    first_row_date: Option<NaiveDate>,
    row_count: u64,
    totals: Totals,
    currency_rows: BTreeMap<String, u64>,
    key_status: Option<KeyStatus>,
    content_fingerprint: Option<Digest>,
    key_fingerprint: Option<Digest>,
    status: Status,
    reason: Reason,
    message: String,
    duplicate_of: Option<LoadId>,
    same_as: Vec<LoadId>,
    same_as_together: Option<Vec<LoadId>>,
    review_id: Option<ReviewId>,
}

impl NewLoad {
    /// Describes `slots` as one: what they share, and what they add up to.
    fn spanning(feed_version: i32, slots: &[SlotSummary], status: Status, reason: Reason, message: String) -> Self {
        let vendors: BTreeSet<String> = slots.iter().map(|slot| vendor_key(&slot.vendor)).collect();
        let vendor = slots.first().filter(|_| vendors.len() == 1).map(|slot| slot.vendor.clone());
        let only = slots.first().filter(|_| slots.len() == 1);
        let mut currency_rows = BTreeMap::new();
        for (currency, rows) in slots.iter().flat_map(|slot| &slot.tally.rows) {
            *currency_rows.entry(currency.clone()).or_default() += rows;
        }
        Self {
            feed_version,
            slot_id: None,
            vendor_key: vendor.as_deref().map(vendor_key),
            vendor,
            business_date: slots.iter().map(|slot| slot.last_row_date).max(),
            batch: only.and_then(|slot| slot.batch.clone()),
            first_row_date: slots.iter().map(|slot| slot.first_row_date).min(),
            row_count: currency_rows.values().sum(),
            // Only a quarantine spans slots, and it shows no total rather than a rounded one.
            totals: Totals::sum(slots.iter().map(|slot| &slot.tally.totals)).unwrap_or_default(),
            currency_rows,
            key_status: slots.iter().map(|slot| slot.key_status).max(),
            content_fingerprint: only.map(|slot| slot.content.fingerprint.clone()),
            key_fingerprint: only.and_then(|slot| slot.content.key_fingerprint.clone()),
            status,
            reason,
            message,
            duplicate_of: None,
            same_as: Vec::new(),
            same_as_together: None,
            review_id: None,
        }
    }

    fn decided(feed_version: i32, slot: &SlotSummary, history: &SlotHistory, decision: Decision) -> Self {
        let earlier = || history.facts.earlier.iter();
        let counted = earlier().filter(|load| load.status == Status::Accepted).map(|load| load.id);
        let message = message::explain(decision, slot, history);
        Self {
            slot_id: Some(history.id),
            duplicate_of: decision.because_of.filter(|_| decision.status == Status::DuplicateRetry),
            same_as: earlier().filter(|load| load.same_content).map(|load| load.id).collect(),
            same_as_together: history.facts.same_as_all_counted.then(|| counted.collect()),
            ..Self::spanning(feed_version, std::slice::from_ref(slot), decision.status, decision.reason, message)
        }
    }
}

pub(super) async fn decide_and_write(
    change: &mut Change,
    admission: &Admission,
    arrival: ArrivalId,
    file: Result<Arc<ReadFile>, Refusal>,
) -> Result<()> {
    let feed = &admission.feed;
    let verdict = verdict::judge(&feed.feed, &admission.submission, file.as_ref().map(|file| &file.reading));
    let reading = insert_reading(change, admission, arrival, file.as_deref().ok(), &verdict).await?;
    let file = match (&verdict.quarantine, &file) {
        (None, Ok(file)) => file,
        (Some(refusal), _) | (None, Err(refusal)) => {
            let load = NewLoad::spanning(
                feed.version,
                &verdict.slots,
                Status::Quarantined,
                refusal.reason,
                refusal.to_string(),
            );
            return insert_loads(change, admission, arrival, reading, &[load]).await.map(drop);
        }
    };

    let histories = history::of(change.db(), feed, file, &verdict.slots).await?;
    let decided = verdict.slots.iter().zip(&histories);
    let mut loads: Vec<NewLoad> = decided
        .map(|(slot, history)| NewLoad::decided(feed.version, slot, history, decide(&verdict.facts, &history.facts)))
        .collect();
    let is_pending = |load: &NewLoad| load.status == Status::CorrectionPending;
    if loads.iter().any(is_pending) {
        let review = reviews::open_correction(change, feed, arrival, &admission.actor).await?;
        loads.iter_mut().filter(|load| is_pending(load)).for_each(|load| load.review_id = Some(review));
    }
    let ids = insert_loads(change, admission, arrival, reading, &loads).await?;
    store_rows(change, admission, file.clone(), &loads, &ids).await?;
    if histories.iter().any(|history| history.stored.iter().any(|load| load.status == Status::CorrectionPending)) {
        reviews::note_rivals(change, &feed.feed.name, &ids).await?;
    }
    Ok(())
}

async fn insert_reading(
    change: &mut Change,
    admission: &Admission,
    arrival: ArrivalId,
    file: Option<&ReadFile>,
    verdict: &Verdict,
) -> Result<i64> {
    let mut shape = file.map(|file| file.reading.shape.clone()).unwrap_or_default();
    shape.notices.extend(drift::notices(change.db(), admission.feed.id, &verdict.slots, &shape.headers).await?);
    let refusal = verdict.quarantine.as_ref();
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.readings (arrival_id, read_by, headers, skipped_rows, notices, problems, problem_count)
         VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
        arrival.0,
        admission.actor.id.0,
        &shape.headers,
        shape.skipped_rows as i64,
        &shape.notices,
        json!(refusal.map_or(&[][..], |refusal| &refusal.problems)),
        refusal.map_or(0, |refusal| refusal.problem_count as i64)
    );
    Ok(insert.fetch_one(change.db()).await?)
}

async fn insert_loads(
    change: &mut Change,
    admission: &Admission,
    arrival: ArrivalId,
    reading: i64,
    loads: &[NewLoad],
) -> Result<Vec<LoadId>> {
    let inserted = sqlx::query!(
        r#"INSERT INTO loadgate.loads (
               reading_id, arrival_id, feed_id, feed_version, slot_id, vendor, vendor_key, business_date, batch,
               first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
               status, reason, message, duplicate_of, same_as, same_as_together, review_id)
           SELECT $1, $2, $3, feed_version, slot_id, vendor, vendor_key, business_date, batch,
               first_row_date, row_count, totals, currency_rows, key_status, content_fingerprint, key_fingerprint,
               status, reason, message, duplicate_of, same_as, same_as_together, review_id
           FROM jsonb_populate_recordset(NULL::loadgate.loads, $4)
           RETURNING id, slot_id AS "slot_id: SlotId""#,
        reading,
        arrival.0,
        admission.feed.id.0,
        json!(loads)
    );
    let by_slot: HashMap<Option<SlotId>, LoadId> =
        inserted.fetch_all(change.db()).await?.into_iter().map(|row| (row.slot_id, LoadId(row.id))).collect();
    let ids: Vec<LoadId> = loads.iter().map(|load| by_slot[&load.slot_id]).collect();
    for (load, &id) in loads.iter().zip(&ids) {
        let subject = Subject {
            vendor: load.vendor.clone(),
            arrival_id: Some(arrival),
            load_id: Some(id),
            review_id: load.review_id,
            ..Subject::feed(&admission.feed.feed.name)
        };
        change.record(Action::LoadDecided, subject, Json::Null, json!(load));
        if load.status == Status::Accepted {
            change.note_counting(id, true);
        }
    }
    Ok(ids)
}

async fn store_rows(
    change: &mut Change,
    admission: &Admission,
    file: Arc<ReadFile>,
    loads: &[NewLoad],
    ids: &[LoadId],
) -> Result<()> {
    let targets: Vec<Option<LoadId>> =
        loads.iter().zip(ids).map(|(load, &id)| load.status.stores_rows().then_some(id)).collect();
    let expected: u64 = loads.iter().filter(|load| load.status.stores_rows()).map(|load| load.row_count).sum();
    if expected == 0 {
        return Ok(());
    }
    let feed = admission.feed.feed.clone();
    let stored = copy_rows(change.db(), &admission.feed.feed, move |writer| {
        file.reading.for_each_row(&feed, &file.parts, |place, row| {
            targets[place].map_or(Ok(()), |load| writer.write(load, row.part, row.line, row.values)).map(|()| true)
        })
    });
    match stored.await? {
        stored if stored == expected => Ok(()),
        stored => Err(Error::internal(format!("{stored} rows were stored, but {expected} were hashed"))),
    }
}
