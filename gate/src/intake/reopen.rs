//! An arrival's bytes, read again under today's feed.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use loadgate_core::decide::quarantine::{Reopening, Sent};
use loadgate_core::feed::{Edition, FileSettings};
use loadgate_core::{Act, Actor, ArrivalId, Permission, Reason, ReviewId, SlotId, Status, Subject, limits};

use super::current::CurrentArrival;
use super::decide;
use super::file::{ReadOutcome, read_file};

use crate::db::blobs;
use crate::feeds::Versioned;
use crate::manifest::arrivals;
use crate::manifest::arrivals::Arrival;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_reason, conflict, erasure, feeds, reviews};

impl Service {
    pub async fn reopen(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<Arrival> {
        actor.require_role(Permission::Decide)?;
        let seen = self.arrival(actor, id).await?;
        if seen.loads.iter().any(|load| load.reason == Reason::Adjustment) {
            return Err(conflict!("An adjustment is no file to read again. Withdraw it, and type a new one."));
        }
        let moved = || conflict!("Someone else has just reopened this arrival. Look at it again.");
        self.read_again(actor, &seen, checked_reason("you reopen it", comment)?).await?.ok_or_else(moved)
    }

    /// A file that once passed is never refused because a later release is more suspicious. It is then read as it was,
    /// which `feed` comes to say, and the refusal becomes a caveat for its reviewer.
    async fn read_stored(
        &self,
        feed: &mut Versioned,
        seen: &Arrival,
        bytes: &Path,
    ) -> Result<(ReadOutcome, Option<String>)> {
        let file = read_file(&feed.feed, bytes, &seen.filename).await?;

        let Some(refusal) = file.as_ref().err().filter(|_| !seen.is_quarantined()) else { return Ok((file, None)) };
        let edition = sqlx::query_scalar!(
            r#"SELECT min(edition) AS "edition!" FROM loadgate.readings WHERE arrival_id = $1"#,
            seen.id.0
        );
        let edition = Edition(edition.fetch_one(&self.pool).await?);
        feed.feed = Arc::new(loadgate_core::feed::Feed {
            file: FileSettings { edition, has_passed: true, ..feed.feed.file.clone() },
            ..(*feed.feed).clone()
        });
        let caveat =
            format!("It is read as the release that first read it did. As a new file it would be refused. {refusal}");
        Ok((read_file(&feed.feed, bytes, &seen.filename).await?, Some(caveat)))
    }

    /// `None` if it has been read again since it was `seen`.
    pub(crate) async fn read_again(&self, actor: &Actor, seen: &Arrival, comment: &str) -> Result<Option<Arrival>> {
        erasure::refuse_if_gone("It cannot be read again: its bytes were", seen.erased_by)?;
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let stored = seen.decrypted_sha256.as_ref().unwrap_or(&seen.file_sha256);
        let bytes = blobs::to_file(&mut *self.pool.acquire().await?, stored).await?;
        // Its key may have come since. A file that passed before signatures were asked for stays good.
        let decryption = match seen.decrypted_sha256.is_none() && seen.is_quarantined() {
            true => self.decrypt(&seen.feed, &bytes).await?,
            false => Ok(None),
        };
        let decrypted = decryption.as_ref().ok().and_then(Option::as_ref);
        let content = decrypted.map_or(&*bytes, |decrypted| decrypted.content.path());
        let operation = self.operation(actor, Permission::Decide)?;
        for _ in 0..limits::INTAKE_TRIES {
            let mut feed = feeds::by_name(&self.pool, &seen.feed, None).await?;
            let (file, caveat) = match &decryption {
                Ok(_) => self.read_stored(&mut feed, seen, content).await?,
                Err(refusal) => (Err(refusal.clone()), None),
            };
            let tried = operation.run(async |change| {
                let is_current = operation.lock(change, feed.clone()).await?.version == feed.version;
                let before = arrivals::one(change.db(), seen.id).await?;
                if !is_current || before.reopenings.len() != seen.reopenings.len() {
                    change.discard();
                    return Ok(if is_current { ControlFlow::Break(None) } else { ControlFlow::Continue(()) });
                }
                if let Some(decrypted) = decrypted {
                    decrypted.store(change).await?;
                    decrypted.note(change, &seen.feed, seen.id).await?;
                }
                write_again(change, actor, (&feed, &before), (file, caveat), comment, None).await?;
                Ok(ControlFlow::Break(Some(arrivals::one(change.db(), seen.id).await?)))
            });
            if let ControlFlow::Break(arrival) = tried.await? {
                return Ok(arrival);
            }
        }
        Err(Error::Busy)
    }
}

/// The feed must be locked. `review` is one that it shares with other arrivals.
pub(super) async fn write_again(
    change: &mut Change,
    actor: &Actor,
    (feed, before): (&Versioned, &Arrival),
    (file, caveat): (ReadOutcome, Option<String>),
    comment: &str,
    review: Option<ReviewId>,
) -> Result<()> {
    let subject = Subject { arrival_id: Some(before.id), ..Subject::feed(&before.feed) };
    change.note(subject, Act::ArrivalReopened { comment: comment.into(), feed_version: feed.version });
    let pending = before.loads.iter().filter(|load| load.status == Status::CorrectionPending);
    let mut closed = Vec::new();
    for review in pending.filter_map(|load| load.review_id).unique().collect_vec() {
        closed
            .push(reviews::reject_its_file(change, actor, review, &format!("The file was reopened: {comment}")).await?);
    }
    let reopening = Some(Reopening { by: &actor.name, comment, was_quarantined: before.is_quarantined() });
    let sent = Sent { execution_date: before.execution_date, vendor: before.stated_vendor.as_deref(), reopening };
    decide::unstaged(change, &CurrentArrival { id: before.id, feed, actor, sent, caveat, review }, file).await?;
    for review in &closed {
        let covered: Vec<SlotId> = before.loads.iter().filter_map(|load| load.slot_id).collect();
        super::judge_again(change, actor, review, &covered).await?;
    }
    Ok(())
}
