//! A file arrives: read and hash it, lock its feed, decide, write, commit.

mod backfill;
mod drift;
mod flags;
mod gaps;
mod history;
mod idempotency;
mod lost_key;
mod message;
mod moves;
mod new_load;
mod record;
mod reopen;
mod rows;
mod seen_keys;
mod submission;
mod upload;
mod verdict;
mod volume;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

pub use backfill::{BackfillLine, BackfillReport, Grouping};
pub(super) use moves::moved_loads;
pub use submission::{Admission, Submission};
pub use upload::Upload;

use super::arrivals::{self, Arrival};
use super::feeds::{self, Versioned};
use super::{Error, Result, Service};
use crate::db::blobs;
use crate::db::change::Change;
use crate::domain::access::Actor;
use crate::domain::chain::{Action, Subject};
use crate::domain::feed::{Feed, Source};
use crate::domain::fingerprint::Digest;
use crate::domain::ids::{ArrivalId, FeedId};
use crate::limits;
use crate::read::{self, Parts, ReadError, Reading, Refusal};

const ROWS_WORTH_REMEMBERING: u64 = 1_000;

/// By feed, its version, the bytes, and the file's name if the feed reads that.
pub(super) type Readings = moka::future::Cache<(FeedId, i32, Digest, Option<String>), Arc<Reading>>;

pub(super) fn readings() -> Readings {
    let weight = |_: &_, reading: &Arc<Reading>| reading.kilobytes().try_into().unwrap_or(u32::MAX);
    Readings::builder().max_capacity(limits::REMEMBERED_READING_KILOBYTES).weigher(weight).build()
}

/// A file that passes rule 1, kept unpacked so that its rows can be read again.
pub(super) struct ReadFile {
    pub parts: Parts,
    pub reading: Arc<Reading>,
}

type ReadOutcome = Result<Arc<ReadFile>, Refusal>;

/// One reading of an arrival: its first, or one after it was reopened.
struct Occasion<'a> {
    feed: &'a Versioned,
    actor: &'a Actor,
    arrival: ArrivalId,
    submission: &'a Submission,
    reopening: Option<reopen::Reopening<'a>>,
}

impl Service {
    /// Runs to its end even if the sender hangs up: the bytes have arrived, so they are recorded.
    pub async fn submit(&self, mut admission: Admission, upload: Upload) -> Result<Arrival> {
        let service = self.clone();
        self.detach(async move { service.take_in(&mut admission, &upload).await }).await?
    }

    async fn take_in(&self, admission: &mut Admission, upload: &Upload) -> Result<Arrival> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        if let Some(first) = idempotency::first_arrival(&mut *self.pool.acquire().await?, admission, upload).await? {
            return Ok(first);
        }
        loop {
            let mut change = Change::begin(&self.pool, &admission.actor.name).await?;
            // Both before the lock, which others wait for.
            let (file, stored) =
                tokio::join!(self.read_once(admission, upload), store_bytes(&mut change, admission, upload));
            let file = stored.and(file)?;
            if change.lock_feed(admission.feed.id).await? != admission.feed.version {
                drop(change);
                admission.feed = feeds::by_name(&self.pool, &admission.feed.feed.name, None).await?;
                continue;
            }
            let arrival = write_arrival(&mut change, admission, upload, file).await?;
            if change.has_events() && !admission.submission.dry_run {
                change.commit().await?;
                for load in &arrival.loads {
                    metrics::counter!("loadgate_loads_total", "feed" => load.feed.clone(), "status" => load.status.as_str()).increment(1);
                }
                tracing::info!(feed = arrival.feed, arrival = arrival.id.0, origin = %arrival.origin, standing = %arrival.standing, "an arrival was decided");
            }
            return Ok(arrival);
        }
    }

    /// The same bytes under the same feed version read the same, so a retry of a large file is not read again.
    async fn read_once(&self, Admission { feed, submission, .. }: &Admission, upload: &Upload) -> Result<ReadOutcome> {
        let is_named = feed.feed.columns.iter().any(|column| matches!(column.source, Source::Filename(_)));
        let key = (feed.id, feed.version, upload.sha256.clone(), is_named.then(|| submission.filename().to_owned()));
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

pub(super) async fn read_file(feed: &Arc<Feed>, path: &Path, filename: &str) -> Result<ReadOutcome> {
    open_file(feed, path, filename, None).await
}

async fn open_file(feed: &Arc<Feed>, path: &Path, filename: &str, known: Option<Arc<Reading>>) -> Result<ReadOutcome> {
    let (feed, path, filename) = (feed.clone(), path.to_owned(), filename.to_owned());
    let outcome = tokio::task::spawn_blocking(move || {
        let parts = Parts::open(&path, &filename)?;
        Ok(ReadFile { reading: known.map_or_else(|| read::read(&feed, &parts).map(Arc::new), Ok)?, parts })
    });
    match outcome.await? {
        Ok(file) => Ok(Ok(Arc::new(file))),
        Err(ReadError::Refused(refusal)) => Ok(Err(*refusal)),
        Err(ReadError::Io(error)) => Err(error.into()),
    }
}

async fn store_bytes(change: &mut Change, admission: &Admission, upload: &Upload) -> Result<()> {
    match admission.submission.dry_run {
        true => Ok(()),
        false => Ok(blobs::store(change.db(), &upload.sha256, upload.byte_count, upload.path()).await?),
    }
}

/// The feed must be locked, and the bytes stored unless it is a dry run.
async fn write_arrival(
    change: &mut Change,
    admission: &Admission,
    upload: &Upload,
    file: ReadOutcome,
) -> Result<Arrival> {
    if let Some(first) = idempotency::first_arrival(change.db(), admission, upload).await? {
        return Ok(first);
    }
    let Admission { actor, feed, submission, .. } = admission;
    let id = insert_arrival(change, admission, upload).await?;
    idempotency::remember(change.db(), admission, upload, id).await?;
    record::decide_and_write(change, &Occasion { feed, actor, arrival: id, submission, reopening: None }, file).await?;
    Ok(Arrival { dry_run: submission.dry_run, ..arrivals::one(change.db(), id).await? })
}

async fn insert_arrival(change: &mut Change, admission: &Admission, upload: &Upload) -> Result<ArrivalId> {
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
    let after = json!({
        "filename": submission.filename(),
        "file_sha256": upload.sha256,
        "byte_count": upload.byte_count,
        "origin": origin,
        "execution_date": submission.execution_date,
        "run_id": submission.run_id,
        "stated_vendor": submission.vendor,
        "received_at": inserted.received_at,
    });
    let subject = Subject { arrival_id: Some(id), ..Subject::feed(&feed.feed.name) };
    change.record(Action::ArrivalReceived, subject, Json::Null, after);
    Ok(id)
}
