//! What a sender says about a file, checked before its bytes are received.

use chrono::NaiveDate;
use loadgate_core::{Actor, Origin, Permission, canonical_text, limits};
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;

use crate::feeds::Versioned;
use crate::{Error, Result, Service, checked_date, checked_text};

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
    /// Decide, answer, and record nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// It travels as a header.
    #[serde(skip)]
    pub idempotency_key: Option<String>,
}

impl Submission {
    pub(super) fn checked(self) -> Result<Self> {
        let checked = |what: &str, text: Option<String>, max_bytes: usize| -> Result<Option<String>> {
            Ok(Some(checked_text(what, &text.unwrap_or_default(), max_bytes)?.to_owned())
                .filter(|text| !text.is_empty()))
        };
        let vendor = self.vendor.map(|vendor| canonical_text(&vendor).into_owned());
        Ok(Self {
            filename: checked("file name", self.filename, limits::FILENAME_BYTES)?,
            execution_date: self.execution_date.map(|date| checked_date("execution date", date)).transpose()?,
            run_id: checked("run id", self.run_id, limits::FILENAME_BYTES)?,
            vendor: checked("vendor", vendor, limits::SLOT_TEXT_BYTES)?,
            dry_run: self.dry_run,
            idempotency_key: checked("idempotency key", self.idempotency_key, limits::FILENAME_BYTES)?,
        })
    }

    pub(crate) fn filename(&self) -> &str {
        self.filename.as_deref().unwrap_or("unnamed")
    }
}

/// A submission that is allowed, and whose bytes are now worth receiving.
pub struct Admission {
    pub(crate) actor: Actor,
    pub(crate) origin: Origin,
    pub(crate) feed: Versioned,
    pub(crate) submission: Submission,
    /// In its feed's line, and in the server's.
    pub(crate) _place_in_line: [OwnedSemaphorePermit; 2],
}

impl Service {
    /// Bounds how many files lie on this server's disk at once.
    pub fn place_in_line(&self) -> Result<OwnedSemaphorePermit> {
        self.uploads.clone().try_acquire_owned().map_err(|_| Error::Busy)
    }

    pub(crate) fn places_in_line(&self, feed: &Versioned) -> Result<[OwnedSemaphorePermit; 2]> {
        Ok([self.turns.of(&feed.feed.name).place_in_line()?, self.place_in_line()?])
    }

    pub async fn admit(&self, actor: &Actor, origin: Origin, feed: &str, submission: Submission) -> Result<Admission> {
        let scope = actor.require(Permission::Submit)?;
        let feed = self.feed_in(&scope, feed).await?;
        self.refuse_if_archived(&feed).await?;
        let _place_in_line = self.places_in_line(&feed)?;
        Ok(Admission { actor: actor.clone(), origin, feed, submission: submission.checked()?, _place_in_line })
    }
}
