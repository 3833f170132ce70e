//! Later files that rested on a review are judged again when it closes without counting their rows.

use std::collections::HashMap;
use std::sync::Arc;

use loadgate_core::decide::quarantine::Sent;
use loadgate_core::feed::Edition;
use loadgate_core::read::At;
use loadgate_core::review::Review;
use loadgate_core::{Actor, ArrivalId, LoadId, SlotId};
use sqlx::types::Json;

use super::current::CurrentArrival;
use super::{decide, file};
use crate::db::blobs;
use crate::db::types::numbers;
use crate::feeds::{self, Versioned};
use crate::operation::Change;
use crate::{Error, Result};

/// The feed must be locked. An approval has just settled the `covered` slots, so a mere resend for one asks nothing.
pub(crate) async fn judge_again(change: &mut Change, actor: &Actor, closed: &Review, covered: &[SlotId]) -> Result<()> {
    let resting = sqlx::query_file!("sql/intake/resting_files.sql", closed.id.0, &numbers(covered));
    for resting in resting.fetch_all(change.db()).await? {
        let retries = sqlx::query_file!("sql/intake/unanswered_slots.sql", &resting.loads);
        let retries = retries.map(|retry| (SlotId(retry.slot_id), LoadId(retry.id))).fetch_all(change.db()).await?;
        if retries.is_empty() {
            continue;
        }
        // The new loads belong to the old reading, so the file is read just as it was.
        let feed = feeds::by_name(change.db(), &closed.feed, Some(resting.feed_version)).await?;
        let feed = Versioned { feed: Arc::new(feed.feed.as_it_read(Edition(resting.edition))), ..feed };
        let bytes = blobs::to_file(change.db(), &resting.sha256.into()).await?;
        let read = file::read_file(&feed.feed, &bytes, &resting.filename).await?;
        let read =
            read.map_err(|refusal| Error::internal(format!("arrival {} no longer passes: {refusal}", resting.id)))?;
        let read = file::without(&feed.feed, read, &resting.omitted).await?;
        let sent =
            Sent { execution_date: resting.execution_date, vendor: resting.stated_vendor.as_deref(), reopening: None };
        let arrival =
            CurrentArrival { id: ArrivalId(resting.id), feed: &feed, actor, sent, caveat: None, review: None };
        decide::again(change, &arrival, &read, resting.reading, &HashMap::from_iter(retries)).await?;
    }
    Ok(())
}
