//! An arrival's bytes, read again under today's feed.

use loadgate_core::decide::quarantine::{Reopening, Sent};
use loadgate_core::{Act, Actor, ArrivalId, Permission, Status, Subject};

use super::current::CurrentArrival;
use super::file::read_file;
use super::record;
use crate::db::blobs;
use crate::db::change::Change;
use crate::service::arrivals::Arrival;
use crate::service::{Error, Result, Service, arrivals, checked_reason, conflict, feeds, reviews};

impl Service {
    pub async fn reopen(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<Arrival> {
        actor.require(Permission::Decide)?;
        let seen = self.arrival(actor, id).await?;
        let moved = || conflict!("Someone else has just reopened this arrival. Look at it again.");
        self.read_again(actor, &seen, checked_reason("you reopen it", comment)?).await?.ok_or_else(moved)
    }

    /// `None` if it has been read again since it was `seen`.
    pub(in crate::service) async fn read_again(
        &self,
        actor: &Actor,
        seen: &Arrival,
        comment: &str,
    ) -> Result<Option<Arrival>> {
        let _turn = self.intakes.acquire().await.map_err(Error::internal)?;
        let bytes = blobs::to_file(&mut *self.pool.acquire().await?, &seen.file_sha256).await?;

        loop {
            let feed = feeds::by_name(&self.pool, &seen.feed, None).await?;
            let file = read_file(&feed.feed, &bytes, &seen.filename).await?;
            let mut change = Change::begin(&self.pool, &actor.name).await?;
            if change.lock_feed(feed.id).await? != feed.version {
                continue;
            }
            let before = arrivals::one(change.db(), seen.id).await?;
            if before.reopenings.len() != seen.reopenings.len() {
                return Ok(None);
            }
            let subject = Subject { arrival_id: Some(seen.id), ..Subject::feed(&seen.feed) };
            change.note(subject, Act::ArrivalReopened { comment: comment.into(), feed_version: feed.version });
            let pending = before.loads.iter().find(|load| load.status == Status::CorrectionPending);
            if let Some(review) = pending.and_then(|load| load.review_id) {
                reviews::reject_for_reopening(&mut change, actor, review, comment).await?;
            }
            let reopening = Some(Reopening { by: &actor.name, comment, was_quarantined: before.is_quarantined() });
            let sent = Sent { execution_date: seen.execution_date, vendor: seen.stated_vendor.as_deref(), reopening };
            record::decide_and_write(&mut change, &CurrentArrival { id: seen.id, feed: &feed, actor, sent }, file)
                .await?;
            let arrival = arrivals::one(change.db(), seen.id).await?;
            change.commit().await?;
            return Ok(Some(arrival));
        }
    }
}
