//! Quarantined files that are still open, with the repeats of one as one.

pub(crate) mod settle;

use chrono::{DateTime, Utc};
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Actor, ArrivalId, Load, LoadId, Permission, Reason, limits};
use serde::{Deserialize, Serialize};

use crate::db::blobs;
use crate::db::types::{Sql, ids, numbers};
use crate::paging::{Page, Paging};
use crate::{Error, Result, Service, checked_text, feeds, intake, scope};

/// The same bytes, quarantined for the same reason.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Quarantine {
    /// The latest repeat's, like its name and message.
    pub arrival_id: ArrivalId,
    pub feed: String,
    pub filename: String,
    pub file_sha256: String,
    pub reason: Reason,
    pub message: String,
    pub repeats: i64,
    pub first_at: DateTime<Utc>,
    pub last_at: DateTime<Utc>,
}

impl Service {
    /// Latest first.
    pub async fn quarantines(&self, actor: &Actor, feed: Option<&str>, paging: Paging) -> Result<Page<Quarantine>> {
        let scope = actor.require(Permission::ReadLoads)?;
        let feed =
            feed.map(|feed| checked_text("feed name", feed, limits::FILENAME_BYTES).map(str::to_owned)).transpose()?;
        let feeds = scope::narrowed(&scope, feed.as_slice())?;
        let groups = sqlx::query_file_as!(
            Quarantine,
            "sql/open/quarantines/open.sql",
            paging.after.unwrap_or(i64::MAX),
            feeds.names(),
            paging.fetch_limit()?
        );
        paging.page(groups.fetch_all(&self.pool).await?, |group| group.arrival_id.0)
    }

    /// A later file settles a quarantine as it comes, by the rows that were noted of it. Those from before 0.3.0 have none
    /// noted, so this reads them. Returns the arrivals that prove settled.
    pub async fn clear_settled(&self, actor: &Actor, feed: Option<&str>) -> Result<Vec<ArrivalId>> {
        let operation = self.operation(actor, Permission::Decide)?;
        let scope = self.one_or_all(&operation.scope, feed).await?;
        let mut settled = Vec::new();
        for feed in feeds::within(&mut *self.pool.acquire().await?, &scope).await? {
            for held in
                sqlx::query_file!("sql/open/quarantines/unsalvaged.sql", feed.id.0).fetch_all(&self.pool).await?
            {
                let bytes = blobs::to_file(&mut *self.pool.acquire().await?, &held.sha256.into()).await?;
                let file = intake::read_file(&feed.feed, &bytes, &held.filename).await?;
                let mut salvage = intake::salvage(&feed.feed, &file).await?;
                settle::fall_back(&mut salvage, &held.vendor, held.business_date);
                let cleared = operation.on_feed(&feed.feed.name, async |change, feed| {
                    settle::note_rows(change.db(), feed, LoadId(held.load_id), &salvage).await?;
                    let cleared = settle::settle(change, feed, salvage.dates()).await?;
                    change.discard_if_empty();
                    Ok(cleared)
                });
                settled.extend(cleared.await?);
            }
        }
        Ok(settled)
    }

    /// What is wrong with a refused file, for its vendor.
    pub async fn letter(&self, actor: &Actor, id: ArrivalId) -> Result<String> {
        let arrival = self.arrival(actor, id).await?;
        if !arrival.is_quarantined() {
            return Err(crate::conflict!("Arrival {id} is not refused, so there is nothing to tell its vendor."));
        }
        let feed = feeds::by_name(&self.pool, &arrival.feed, None).await?.feed;
        Ok(loadgate_core::read::letter(&feed, &arrival.filename, &arrival.problems, arrival.problem_count as u64))
    }

    /// For a quarantined load.
    pub async fn settled_by(&self, load: &Load) -> Result<Option<ArrivalId>> {
        let settler = sqlx::query_scalar!(
            "SELECT arrival_id FROM loadgate.settlements
          WHERE load_id = $1",
            load.id.0
        );
        Ok(settler.fetch_optional(&self.pool).await?.map(ArrivalId))
    }

    /// With its earlier repeats, but no later one, which the person has not seen. Returns them all too.
    pub async fn acknowledge(&self, actor: &Actor, id: ArrivalId, comment: &str) -> Result<(Answer, Vec<ArrivalId>)> {
        actor.require_role(Permission::Decide)?;
        let latest = self.arrival(actor, id).await?.loads.iter().map(|load| load.id).max();
        let latest = latest.ok_or_else(|| Error::internal("an arrival has no load"))?;
        let answer = self.answer_for_load(actor, OpenKind::Quarantine, latest, comment).await?;
        let loads = numbers(answer.items.iter().flat_map(|item| &item.load_ids));
        let arrivals =
            sqlx::query_scalar!("SELECT arrival_id FROM loadgate.loads WHERE id = ANY ($1) ORDER BY 1", &loads);
        Ok((answer, ids(arrivals.fetch_all(&self.pool).await?)))
    }
}
