//! A new arrival: read and hash it, lock its feed, decide, write, commit.

use loadgate_core::decide::quarantine::Sent;
use loadgate_core::read::Refusal;
use loadgate_core::{Act, ArrivalId, Digest, Subject};

use super::attempts::ReadAs;
use super::current::CurrentArrival;
use super::decryption::Decrypted;
use super::file::{ReadOutcome, open_file};
use super::submission::Admission;
use super::upload::Upload;
use super::{idempotency, record};
use crate::db::blobs;
use crate::db::change::Change;
use crate::service::arrivals::Arrival;
use crate::service::{Error, Result, Service, arrivals, feeds};
use loadgate_core::Origin;

const ROWS_WORTH_REMEMBERING: u64 = 1_000;

impl Service {
    /// Runs to its end even if the sender hangs up: the bytes have arrived, so they are recorded.
    pub async fn submit(&self, mut admission: Admission, upload: Upload) -> Result<Arrival> {
        let service = self.clone();
        self.detach(async move { service.take_in(&mut admission, &upload).await }).await?
    }

    pub(super) async fn take_in(&self, admission: &mut Admission, upload: &Upload) -> Result<Arrival> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        if let Some(first) = idempotency::first_arrival(&mut *self.pool.acquire().await?, admission, upload).await? {
            return Ok(first);
        }
        // A backfill's groups are cut from an export that was decrypted as a whole.
        let decryption = match admission.origin {
            Origin::Backfill => Ok(None),
            _ => self.decrypt(&admission.feed.feed.name, upload.path()).await?,
        };
        let decrypted = match decryption {
            Ok(decrypted) => decrypted,
            Err(refusal) => return self.decide(admission, (upload, None), Some(&refusal)).await,
        };
        let content = decrypted.as_ref().map_or(upload, |decrypted| &decrypted.content);
        let read_as = ReadAs::Feed(&admission.feed, admission.submission.filename());
        let attempt = self.attempt(&content.sha256, content.path(), read_as).await?;
        let arrival = self.decide(admission, (upload, decrypted.as_ref()), attempt.as_ref().err()).await;
        self.end_attempt(attempt).await;
        arrival
    }

    async fn decide(
        &self,
        admission: &mut Admission,
        (upload, decrypted): (&Upload, Option<&Decrypted>),
        fatal: Option<&Refusal>,
    ) -> Result<Arrival> {
        let content = decrypted.map_or(upload, |decrypted| &decrypted.content);
        loop {
            let mut change = Change::begin(&self.pool, &admission.actor.name).await?;
            // Both before the lock, which others wait for.
            let (file, stored) = tokio::join!(
                self.read_once(admission, content, fatal),
                store_bytes(&mut change, admission, (upload, decrypted))
            );
            let file = stored.and(file)?;
            if change.lock_feed(admission.feed.id).await? != admission.feed.version {
                drop(change);
                admission.feed = feeds::by_name(&self.pool, &admission.feed.feed.name, None).await?;
                continue;
            }
            let arrival = write_arrival(&mut change, admission, (upload, decrypted), file).await?;
            if change.has_events() && !admission.submission.dry_run {
                change.commit().await?;
                for load in &arrival.loads {
                    metrics::counter!("loadgate_loads_total", "feed" => load.feed.clone(),
                        "status" => load.status.as_str())
                    .increment(1);
                }
                tracing::info!(feed = arrival.feed, arrival = arrival.id.0, origin = %arrival.origin,
                    standing = %arrival.standing, "an arrival was decided");
            }
            return Ok(arrival);
        }
    }

    /// The same bytes under the same feed version read the same, so a retry of a large file is not read again.
    async fn read_once(
        &self,
        Admission { feed, submission, .. }: &Admission,
        upload: &Upload,
        fatal: Option<&Refusal>,
    ) -> Result<ReadOutcome> {
        if let Some(refusal) = fatal {
            return Ok(Err(refusal.clone()));
        }
        let is_named = feed.feed.reads_filename();
        let key = (
            Digest::of(format!("{:?}", feed.feed)),
            upload.sha256.clone(),
            is_named.then(|| submission.filename().to_owned()),
        );
        let known = self.readings.get(&key).await;
        let file = open_file(&feed.feed, upload.path(), submission.filename(), known).await?;
        if let Some(file) = file
            .as_ref()
            .ok()
            .filter(|file| file.reading.slots.iter().any(|slot| slot.tally.row_count() >= ROWS_WORTH_REMEMBERING))
        {
            self.readings.insert(key, file.reading.clone()).await;
        }
        Ok(file)
    }
}

async fn store_bytes(
    change: &mut Change,
    admission: &Admission,
    (upload, decrypted): (&Upload, Option<&Decrypted>),
) -> Result<()> {
    if admission.submission.dry_run {
        return Ok(());
    }
    blobs::store(change.db(), &upload.sha256, upload.byte_count, upload.path()).await?;
    if let Some(decrypted) = decrypted {
        decrypted.store(change).await?;
    }
    Ok(())
}

/// The feed must be locked, and the bytes stored unless it is a dry run.
pub(super) async fn write_arrival(
    change: &mut Change,
    admission: &Admission,
    (upload, decrypted): (&Upload, Option<&Decrypted>),
    file: ReadOutcome,
) -> Result<Arrival> {
    if let Some(first) = idempotency::first_arrival(change.db(), admission, upload).await? {
        return Ok(first);
    }
    let Admission { actor, feed, submission, .. } = admission;
    let id = insert_arrival(change, admission, upload).await?;
    idempotency::remember(change.db(), admission, upload, id).await?;
    if let Some(decrypted) = decrypted {
        decrypted.note(change, &feed.feed.name, id).await?;
    }
    let sent =
        Sent { execution_date: submission.execution_date, vendor: submission.vendor.as_deref(), reopening: None };
    record::decide_and_write(change, &CurrentArrival { id, feed, actor, sent, caveat: None, review: None }, file)
        .await?;
    Ok(Arrival { dry_run: submission.dry_run, ..arrivals::one(change.db(), id).await? })
}

pub(super) async fn insert_arrival(change: &mut Change, admission: &Admission, upload: &Upload) -> Result<ArrivalId> {
    let Admission { actor, origin, feed, submission, .. } = admission;
    let insert = sqlx::query!(
        "INSERT INTO loadgate.arrivals
             (feed_id, filename, file_sha256, byte_count, sender_id, origin, execution_date, run_id, stated_vendor)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING id, received_at",
        feed.id.0,
        submission.filename(),
        upload.sha256.as_str(),
        upload.byte_count as i64,
        actor.id.0,
        origin.as_str(),
        submission.execution_date,
        submission.run_id,
        submission.vendor
    );
    let inserted = insert.fetch_one(change.db()).await?;
    let id = ArrivalId(inserted.id);
    let received = Act::ArrivalReceived {
        filename: submission.filename().into(),
        file_sha256: upload.sha256.clone(),
        byte_count: upload.byte_count,
        origin: *origin,
        execution_date: submission.execution_date,
        run_id: submission.run_id.clone(),
        stated_vendor: submission.vendor.clone(),
        received_at: inserted.received_at,
    };
    change.note(Subject { arrival_id: Some(id), ..Subject::feed(&feed.feed.name) }, received);
    Ok(id)
}
