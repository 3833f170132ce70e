//! A file arrives: read and hash it, lock its feed, decide, write, commit.

mod drift;
mod history;
mod message;
mod record;
mod upload;
mod verdict;

use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

pub use upload::Upload;

use super::arrivals::{self, Arrival};
use super::feeds::{self, Versioned};
use super::{Error, Result, Service, checked_text};
use crate::db::blobs;
use crate::db::change::Change;
use crate::domain::access::{Actor, Permission};
use crate::domain::chain::{Action, Subject};
use crate::domain::codes::Origin;
use crate::domain::ids::ArrivalId;
use crate::domain::value::canonical_text;
use crate::limits;
use crate::read::{self, Parts, ReadError, Reading, Refusal};

/// What the sender says about a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Submission {
    pub filename: Option<String>,
    /// The date that the run is for. The data must be of that date, less the feed's `lag_days`.
    pub execution_date: Option<NaiveDate>,
    pub run_id: Option<String>,
    /// Whose file it is. An empty file needs this; any other must agree with it.
    pub vendor: Option<String>,
}

impl Submission {
    fn checked(self) -> Result<Self> {
        let checked = |what: &str, text: Option<String>, max_bytes: usize| -> Result<Option<String>> {
            Ok(Some(checked_text(what, &text.unwrap_or_default(), max_bytes)?.to_owned())
                .filter(|text| !text.is_empty()))
        };
        if self.execution_date.is_some_and(|date| !(1900..=9999).contains(&chrono::Datelike::year(&date))) {
            return Err(Error::Invalid("The execution date needs a year of four digits, as in 2026-05-30.".to_owned()));
        }
        Ok(Self {
            filename: checked("file name", self.filename, limits::FILENAME_BYTES)?,
            execution_date: self.execution_date,
            run_id: checked("run id", self.run_id, limits::FILENAME_BYTES)?,
            vendor: checked(
                "vendor",
                self.vendor.map(|vendor| canonical_text(&vendor).into_owned()),
                limits::SLOT_TEXT_BYTES,
            )?,
        })
    }

    fn filename(&self) -> &str {
        self.filename.as_deref().unwrap_or("unnamed")
    }
}

/// A submission that is allowed, and whose bytes are now worth receiving.
pub struct Admission {
    actor: Actor,
    origin: Origin,
    feed: Versioned,
    submission: Submission,
}

/// A file that passes rule 1, kept unpacked so that its rows can be read again.
struct ReadFile {
    parts: Parts,
    reading: Reading,
}

impl Service {
    pub async fn admit(&self, actor: &Actor, origin: Origin, feed: &str, submission: Submission) -> Result<Admission> {
        actor.require(Permission::Submit)?;
        let feed = feeds::by_name(&self.pool, feed, None).await?;
        Ok(Admission { actor: actor.clone(), origin, feed, submission: submission.checked()? })
    }

    /// Runs to its end even if the sender hangs up: the bytes have arrived, so they are recorded.
    pub async fn submit(&self, admission: Admission, upload: Upload) -> Result<Arrival> {
        let service = self.clone();
        tokio::spawn(async move { service.take_in(admission, upload).await }).await?
    }

    async fn take_in(&self, mut admission: Admission, upload: Upload) -> Result<Arrival> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        loop {
            let file = read_file(&admission, &upload).await?;
            let mut change = Change::begin(&self.pool, &admission.actor.name).await?;
            blobs::store(change.db(), &upload.sha256, upload.byte_count, upload.path()).await?;
            if change.lock_feed(admission.feed.id).await? != admission.feed.version {
                drop(change);
                admission.feed = feeds::by_name(&self.pool, &admission.feed.feed.name, None).await?;
                continue;
            }
            let id = insert_arrival(&mut change, &admission, &upload).await?;
            record::decide_and_write(&mut change, &admission, id, file).await?;
            let arrival = arrivals::one(change.db(), id).await?;
            change.commit().await?;
            return Ok(arrival);
        }
    }
}

async fn read_file(admission: &Admission, upload: &Upload) -> Result<Result<Arc<ReadFile>, Refusal>> {
    let (feed, path) = (admission.feed.feed.clone(), upload.path().to_owned());
    let filename = admission.submission.filename().to_owned();
    let outcome = tokio::task::spawn_blocking(move || {
        let parts = Parts::open(&path, &filename)?;
        Ok(ReadFile { reading: read::read(&feed, &parts)?, parts })
    });
    match outcome.await? {
        Ok(file) => Ok(Ok(Arc::new(file))),
        Err(ReadError::Refused(refusal)) => Ok(Err(*refusal)),
        Err(ReadError::Io(error)) => Err(error.into()),
    }
}

async fn insert_arrival(change: &mut Change, admission: &Admission, upload: &Upload) -> Result<ArrivalId> {
    let Admission { actor, origin, feed, submission } = admission;
    let insert = sqlx::query_scalar!(
        "INSERT INTO loadgate.arrivals (feed_id, filename, file_sha256, sender_id, origin, execution_date, run_id, stated_vendor)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id",
        feed.id.0,
        submission.filename(),
        upload.sha256.as_str(),
        actor.id.0,
        origin.as_str(),
        submission.execution_date,
        submission.run_id,
        submission.vendor
    );
    let id = ArrivalId(insert.fetch_one(change.db()).await?);
    let after = json!({
        "filename": submission.filename(),
        "file_sha256": upload.sha256,
        "byte_count": upload.byte_count,
        "origin": origin,
        "execution_date": submission.execution_date,
        "run_id": submission.run_id,
        "stated_vendor": submission.vendor,
    });
    change.record(
        Action::ArrivalReceived,
        Subject { arrival_id: Some(id), ..Subject::feed(&feed.feed.name) },
        Json::Null,
        after,
    );
    Ok(id)
}
