//! Letting a vendor's files in without their key, for a time.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{
    Actor, ArrivalId, Comment, FeedId, Permission, Totals, canonical_text, limits, quoted, vendor_key,
};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::answers::{self, Draft};
use crate::db::types::Sql;
use crate::manifest::arrivals::Arrival;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_date, checked_text, conflict, feeds, invalid};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub vendor: String,
    /// The last UTC date on which it holds.
    pub until: NaiveDate,
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ending {
    pub vendor: String,
    #[serde(default)]
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Waiver {
    pub id: i64,
    pub vendor: String,
    pub until: NaiveDate,
    pub comment: String,
    pub granted_by: String,
    pub granted_at: DateTime<Utc>,
    pub ended_at: Option<DateTime<Utc>>,
    pub is_active: bool,
    /// The vendor's latest file has the key again, so the waiver can end.
    pub key_is_back: bool,
}

#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Granted {
    #[serde(flatten)]
    pub waiver: Waiver,
    /// The arrivals that were held for the key, as they stand now.
    pub reopened: Vec<Arrival>,
    /// Those that stay quarantined, because someone has acknowledged them.
    #[serde(default)]
    pub left_out: Vec<HeldFile>,
}

/// A file that is quarantined for its key. A waiver for its vendor lets it in, unless it is acknowledged.
#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct HeldFile {
    /// In upper case.
    pub vendor: String,
    pub arrival_id: ArrivalId,
    pub filename: String,
    pub received_at: DateTime<Utc>,
    pub business_date: Option<NaiveDate>,
    pub row_count: i64,
    pub totals: Totals,
    pub acknowledgement: Option<Comment>,
}

/// A vendor whose files are quarantined for their key.
#[derive(Debug)]
pub struct Held {
    pub vendor: String,
    pub arrivals: Vec<ArrivalId>,
    pub since: DateTime<Utc>,
    /// A later file of theirs has had it.
    pub key_is_back: bool,
}

impl Service {
    /// Takes the place of the vendor's waiver, if it has one. Granting again finishes a grant that was interrupted.
    /// There is nothing granted while the answer waits.
    pub async fn grant_waiver(&self, actor: &Actor, feed: &str, grant: &Grant) -> Result<(Answer, Option<Granted>)> {
        let operation = self.operation(actor, Permission::ManageFeeds)?;
        let today = self.now().await?.date_naive();
        let given = operation.on_feed(feed, async |change, feed| {
            let vendor = checked_vendor(&grant.vendor)?;
            if feed.feed.keys().next().is_none() {
                return Err(invalid!("The feed {} declares no key, so there is nothing to waive.", feed.feed.name));
            }
            if !feed.feed.may_waive_its_key() {
                return Err(invalid!(
                    "In increments, only the key tells a repeated row from a real one, so no waiver applies. Ask the \
                     sender to restore it."
                ));
            }
            if checked_date("end date", grant.until)? < today {
                return Err(invalid!("The end date {} has passed. Choose today, in UTC, or a later day.", grant.until));
            }
            let draft = Draft::ahead(OpenKind::Waiver, Some(vendor), today, Some(grant.until));
            let answer = answers::give(change, actor, feed, draft, &grant.comment).await?;
            if !answer.waits() {
                end_others(change, actor, &answer).await?;
            }
            change.discard_if_empty();
            Ok(answer)
        });
        let answer = given.await?;
        let granted = if answer.waits() { None } else { Some(self.let_held_files_in(actor, &answer).await?) };
        Ok((answer, granted))
    }

    /// Once a waiver is in force.
    pub(crate) async fn let_held_files_in(&self, actor: &Actor, waiver: &Answer) -> Result<Granted> {
        let feed = feeds::by_name(&self.pool, &waiver.feed, None).await?.id;
        let mut files = held_files(&mut *self.pool.acquire().await?, feed).await?;
        files.retain(|held| Some(&held.vendor) == waiver.vendor.as_deref().map(vendor_key).as_ref());
        let (left_out, held): (Vec<_>, Vec<_>) = files.into_iter().partition(|held| held.acknowledgement.is_some());
        let service = self.clone();
        let actor = actor.clone();
        let comment = format!("Waiver {}: {}", waiver.number, waiver.comment);
        let reopening = self.detach(async move {
            let mut reopened = Vec::new();
            for file in held {
                let seen = service.arrival(&actor, file.arrival_id).await?;
                if seen.is_quarantined() && seen.loads.iter().all(|load| load.acknowledgement.is_none()) {
                    reopened.extend(service.read_again(&actor, &seen, &comment).await?);
                }
            }
            Result::<_>::Ok(reopened)
        });
        let reopened = reopening.await??;
        Ok(Granted { waiver: one(&mut *self.pool.acquire().await?, feed, waiver.number).await?, reopened, left_out })
    }

    pub async fn end_waiver(&self, actor: &Actor, feed: &str, ending: &Ending) -> Result<Waiver> {
        self.operation(actor, Permission::ManageFeeds)?
            .on_feed(feed, async |change, feed| {
                let vendor = checked_vendor(&ending.vendor)?;
                let comment = checked_text("comment", &ending.comment, limits::COMMENT_BYTES)?;
                let none =
                    || conflict!("{} has no waiver in force. The feed's page lists those that are.", quoted(&vendor));
                let id = in_force(change.db(), &feed.feed.name, &vendor).await?.pop().ok_or_else(none)?;
                let ended = answers::revoke(change, actor, id, comment).await?;
                one(change.db(), feed.id, ended.number).await
            })
            .await
    }

    /// Newest first, with the vendors that are held for want of one.
    pub async fn waivers(&self, actor: &Actor, feed: &str) -> Result<(Vec<Waiver>, Vec<Held>)> {
        let scope = actor.require(Permission::Read)?;
        let feed = self.feed_in(&scope, feed).await?;
        let mut db = self.pool.acquire().await?;
        Ok((all(&mut db, feed.id).await?, held(&mut db, feed.id).await?))
    }

    /// Oldest first for each vendor, as a waiver would let them in.
    pub async fn held_files(&self, actor: &Actor, feed: &str) -> Result<Vec<HeldFile>> {
        let scope = actor.require(Permission::Read)?;
        let feed = self.feed_in(&scope, feed).await?;
        held_files(&mut *self.pool.acquire().await?, feed.id).await
    }
}

fn checked_vendor(vendor: &str) -> Result<String> {
    match checked_text("vendor", &canonical_text(vendor), limits::SLOT_TEXT_BYTES)? {
        "" => Err(invalid!("Name the vendor, as its files do.")),
        vendor => Ok(vendor.to_owned()),
    }
}

async fn in_force(db: &mut PgConnection, feed: &str, vendor: &str) -> Result<Vec<i64>> {
    let ids = sqlx::query_scalar!(
        r#"SELECT waiver.id AS "id!" FROM loadgate.answers_at(NULL) waiver JOIN loadgate.feeds ON feeds.id = feed_id
           WHERE (name, kind, vendor_key) = ($1, 'WAIVER', $2) AND last_day >= loadgate.today()"#,
        feed,
        vendor_key(vendor)
    );
    Ok(ids.fetch_all(db).await?)
}

/// A vendor has one waiver at a time.
pub(crate) async fn end_others(change: &mut Change, actor: &Actor, waiver: &Answer) -> Result<()> {
    let standing = in_force(change.db(), &waiver.feed, waiver.vendor.as_deref().unwrap_or_default()).await?;
    for id in standing.into_iter().filter(|id| *id != waiver.id) {
        answers::revoke(change, actor, id, "A new waiver took its place.").await?;
    }
    Ok(())
}

async fn one(db: &mut PgConnection, feed: FeedId, id: i64) -> Result<Waiver> {
    all(db, feed)
        .await?
        .into_iter()
        .find(|waiver| waiver.id == id)
        .ok_or_else(|| Error::internal("a waiver has vanished"))
}

async fn all(db: &mut PgConnection, feed: FeedId) -> Result<Vec<Waiver>> {
    let waivers = sqlx::query_file_as!(Waiver, "sql/open/waivers/all.sql", feed.0);
    Ok(waivers.fetch_all(db).await?)
}

async fn held(db: &mut PgConnection, feed: FeedId) -> Result<Vec<Held>> {
    let mut files = held_files(db, feed).await?;
    files.retain(|file| file.acknowledgement.is_none());
    let mut vendors = Vec::new();
    for own in files.chunk_by(|one, next| one.vendor == next.vendor) {
        let (vendor, arrivals): (_, Vec<_>) = (own[0].vendor.clone(), own.iter().map(|file| file.arrival_id).collect());
        let keyed = sqlx::query!(
            "SELECT id FROM loadgate.loads
             WHERE feed_id = $1 AND vendor_key = $2 AND arrival_id > $3 AND key_status = 'PRESENT' LIMIT 1",
            feed.0,
            vendor,
            arrivals[arrivals.len() - 1].0
        );
        let key_is_back = keyed.fetch_optional(&mut *db).await?.is_some();
        vendors.push(Held { vendor, arrivals, since: own[0].received_at, key_is_back });
    }
    Ok(vendors)
}

async fn held_files(db: &mut PgConnection, feed: FeedId) -> Result<Vec<HeldFile>> {
    let files = sqlx::query_file!("sql/open/waivers/held.sql", feed.0).map(|row| HeldFile {
        vendor: row.vendor,
        arrival_id: ArrivalId(row.arrival_id),
        filename: row.filename,
        received_at: row.received_at,
        business_date: row.business_date,
        row_count: row.row_count,
        totals: row.totals.0,
        acknowledgement: row.acknowledgement.map(|said| said.0),
    });
    Ok(files.fetch_all(db).await?)
}
