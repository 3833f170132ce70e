//! A new arrival: read and hash it, lock its feed, decide, write, commit.

use futures_util::future::OptionFuture;
use loadgate_connectors::upload::Upload;
use loadgate_core::decide::quarantine::Sent;
use loadgate_core::read::Refusal;
use loadgate_core::{Act, ArrivalId, Digest, Origin, Permission, Subject, limits};

use super::decryption::Decrypted;
use super::staging::Staged;
use super::submission::Admission;
use super::{idempotency, staging};
use crate::db::{blobs, statistics};
use crate::feeds::{Versioned, Versions};
use crate::intake::current::CurrentArrival;
use crate::intake::decide::{self, Decided};
use crate::intake::erased;
use crate::intake::facts::moves;
use crate::intake::file::{ReadOutcome, read_file, read_with};
use crate::manifest::arrivals;
use crate::manifest::arrivals::Arrival;
use crate::operation::Change;
use crate::{Error, Result, Service, feeds};

const ROWS_WORTH_REMEMBERING: u64 = 1_000;

/// A file as it was sent, and as it was decrypted if it was.
#[derive(Clone, Copy)]
pub(super) struct Bytes<'a> {
    upload: &'a Upload,
    decrypted: Option<&'a Decrypted>,
}

impl<'a> Bytes<'a> {
    pub fn plain(upload: &'a Upload) -> Self {
        Self { upload, decrypted: None }
    }

    fn content(self) -> &'a Upload {
        self.decrypted.map_or(self.upload, |decrypted| &decrypted.content)
    }
}

/// How one try at a file ended. Only `Decided` leaves anything to commit.
pub(super) enum Tried {
    Decided(Arrival),
    /// Its idempotency key has made this arrival already.
    Repeated(Arrival),
    /// While the file was being read.
    FeedChanged,
    /// Its staged rows are of no use.
    WrongGuess(ReadOutcome),
}

impl Service {
    /// Runs to its end even if the sender hangs up: the bytes have arrived, so they are recorded.
    pub async fn submit(&self, mut admission: Admission, upload: Upload) -> Result<Arrival> {
        let service = self.clone();
        self.detach(async move { service.take_in(&mut admission, &upload).await }).await?
    }

    pub(crate) async fn take_in(&self, admission: &mut Admission, upload: &Upload) -> Result<Arrival> {
        let _feeds_turn = self.turns.of(&admission.feed.feed.name).wait_for_turn(is_large(upload)).await?;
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
            Err(refusal) => return self.decide(admission, Bytes::plain(upload), Some(&refusal)).await,
        };
        self.decide(admission, Bytes { upload, decrypted: decrypted.as_ref() }, None).await
    }

    async fn decide(&self, admission: &mut Admission, bytes: Bytes<'_>, fatal: Option<&Refusal>) -> Result<Arrival> {
        let refused = || fatal.cloned().map(Err);
        let mut may_stage = is_large(bytes.content());
        let mut known = refused();
        for _ in 0..limits::INTAKE_TRIES {
            self.place_old_loads(&admission.feed).await?;
            let operation = self.operation(&admission.actor, Permission::Submit)?;
            let tried = operation.run(async |change| {
                let tried = self.try_once(change, admission, bytes, known.take(), may_stage).await?;
                if !matches!(tried, Tried::Decided(_)) || admission.submission.dry_run {
                    change.discard();
                }
                Ok(tried)
            });
            match tried.await? {
                Tried::Decided(arrival) => {
                    self.note_decided(&arrival).await;
                    return Ok(arrival);
                }
                Tried::Repeated(arrival) => return Ok(arrival),
                Tried::FeedChanged => {
                    admission.feed = feeds::by_name(&self.pool, &admission.feed.feed.name, None).await?;
                    known = refused();
                }
                Tried::WrongGuess(file) => {
                    may_stage = false;
                    known = Some(file);
                }
            }
        }
        Err(Error::Busy)
    }

    /// `known` is what reading the file gives, if that is known.
    async fn try_once(
        &self,
        change: &mut Change,
        admission: &Admission,
        bytes: Bytes<'_>,
        known: Option<ReadOutcome>,
        may_stage: bool,
    ) -> Result<Tried> {
        let feed = &admission.feed;
        if may_stage && change.keep_feed_as_it_is(&feed.feed.name).await? != feed.version {
            return Ok(Tried::FeedChanged);
        }
        // All before the lock, which others wait for.
        let stages = may_stage && known.is_none();
        let (file, staged) = self.read_and_store(change, admission, bytes, known, stages).await?;
        if change.lock_feed(feed.id).await? != feed.version {
            return Ok(Tried::FeedChanged);
        }
        write_arrival(change, admission, bytes, file, staged).await
    }

    /// With a connection of its own, so that the work is neither done under the lock nor lost with a dry run.
    async fn place_old_loads(&self, feed: &Versioned) -> Result<()> {
        if feed.version > 1 {
            moves::moved_loads(&mut *self.pool.acquire().await?, &mut Versions::of(feed)).await?;
        }
        Ok(())
    }

    async fn read_and_store(
        &self,
        change: &mut Change,
        admission: &Admission,
        sent @ Bytes { upload, decrypted }: Bytes<'_>,
        known: Option<ReadOutcome>,
        stages: bool,
    ) -> Result<(ReadOutcome, Option<Staged>)> {
        let Admission { feed, submission, .. } = admission;
        let content = sent.content();
        let path = content.path();
        let filename = submission.filename();
        let mut bytes = None;
        if !submission.dry_run {
            bytes = Some(blobs::claim(change.db(), &upload.sha256, upload.byte_count, upload.path()).await?);
            if let Some(decrypted) = decrypted {
                decrypted.store(change).await?;
            }
        }
        // The same bytes under the same feed read the same, so a retry of a large file is not read again.
        let name = feed.feed.reads_filename().then(|| filename.to_owned());
        let key = (Digest::of(format!("{:?}", feed.feed)), content.sha256.clone(), name);
        let remembered = self.readings.get(&key).await;
        let (file, mut staged) = if stages && remembered.is_none() && !feed.feed.delivery.split {
            staging::while_reading(change, feed, (path, filename), bytes).await?
        } else {
            let reading = async {
                match (known, remembered) {
                    (Some(file), _) => Ok(file),
                    (_, Some(reading)) => read_with(&feed.feed, path, filename, |_, _| Ok(reading)).await,
                    _ => read_file(&feed.feed, path, filename).await,
                }
            };
            let (file, stored) = tokio::join!(reading, OptionFuture::from(bytes.map(|bytes| bytes.store(change.db()))));
            stored.transpose()?;
            (file?, None)
        };
        let has_passed = file.is_ok();
        let file = erased::past_known_cards(change.db(), feed, (path, filename), file).await?;
        if has_passed && let Ok(file) = &file {
            if file.reading.slots.iter().any(|slot| slot.tally.row_count() >= ROWS_WORTH_REMEMBERING) {
                self.readings.insert(key, file.reading.clone()).await;
            }
            if stages && staged.is_none() {
                staged = staging::after_reading(change, feed, file.clone()).await?;
            }
        }
        Ok((file, staged))
    }

    async fn note_decided(&self, arrival: &Arrival) {
        if arrival.dry_run {
            return;
        }
        for load in &arrival.loads {
            metrics::counter!("loadgate_loads_total", "feed" => load.feed.clone(), "status" => load.status.as_str())
                .increment(1);
        }
        tracing::info!(feed = arrival.feed, arrival = arrival.id.0, origin = %arrival.origin,
            standing = %arrival.standing, "an arrival was decided");
        if let Err(error) = statistics::after_adding(&self.pool, arrival.loads.len()).await {
            tracing::warn!(%error, "the planner's statistics could not be renewed");
        }
    }
}

fn is_large(upload: &Upload) -> bool {
    upload.byte_count >= limits::LARGE_FILE_BYTES
}

/// The feed must be locked, and the bytes stored unless it is a dry run.
pub(super) async fn write_arrival(
    change: &mut Change,
    admission: &Admission,
    Bytes { upload, decrypted }: Bytes<'_>,
    file: ReadOutcome,
    staged: Option<Staged>,
) -> Result<Tried> {
    if let Some(first) = idempotency::first_arrival(change.db(), admission, upload).await? {
        return Ok(Tried::Repeated(first));
    }
    let Admission { actor, feed, submission, .. } = admission;
    if let Some(staged) = &staged
        && !staged.may_serve(change, feed, &file).await?
    {
        return Ok(Tried::WrongGuess(file));
    }
    let id = insert_arrival(change, admission, upload).await?;
    idempotency::remember(change.db(), admission, upload, id).await?;
    if let Some(decrypted) = decrypted {
        decrypted.note(change, &feed.feed.name, id).await?;
    }
    let sent =
        Sent { execution_date: submission.execution_date, vendor: submission.vendor.as_deref(), reopening: None };
    let arrival = CurrentArrival { id, feed, actor, sent, caveat: None, review: None };
    if decide::decide(change, &arrival, file.clone(), staged).await? == Decided::WrongGuess {
        return Ok(Tried::WrongGuess(file));
    }
    Ok(Tried::Decided(Arrival { dry_run: submission.dry_run, ..arrivals::one(change.db(), id).await? }))
}

pub(crate) async fn insert_arrival(change: &mut Change, admission: &Admission, upload: &Upload) -> Result<ArrivalId> {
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
