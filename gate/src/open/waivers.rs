//! Letting a vendor's files in without their key, for a time.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::{
    Act, Actor, ArrivalId, Comment, FeedId, Permission, Subject, Totals, canonical_text, limits, quoted, vendor_key,
};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;

use crate::db::types::Sql;
use crate::feeds::Versioned;
use crate::manifest::arrivals::Arrival;
use crate::operation::Change;
use crate::{Error, Result, Service, checked_date, checked_reason, checked_text, conflict, invalid};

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
    pub async fn grant_waiver(&self, actor: &Actor, feed: &str, grant: &Grant) -> Result<Granted> {
        let (feed, id, comment, left_out, held) = self
            .operation(actor, Permission::ManageFeeds)?
            .on_feed(feed, async |change, feed| {
                let vendor = checked_vendor(&grant.vendor)?;
                let comment = checked_reason("the key may be missing", &grant.comment)?;
                if feed.feed.keys().next().is_none() {
                    return Err(invalid!("The feed {} declares no key, so there is nothing to waive.", feed.feed.name));
                }
                end_active(change, feed, &vendor, "A new waiver took its place.").await?;
                let insert = sqlx::query_scalar!(
                    "INSERT INTO loadgate.waivers (feed_id, vendor, vendor_key, until, comment, granted_by)
             SELECT $1, $2, $3, $4, $5, $6 WHERE $4 >= loadgate.today() RETURNING id",
                    feed.id.0,
                    vendor,
                    vendor_key(&vendor),
                    checked_date("end date", grant.until)?,
                    comment,
                    actor.id.0
                );
                let past =
                    || invalid!("The end date {} has passed. Choose today, in UTC, or a later day.", grant.until);
                let id = insert.fetch_optional(change.db()).await?.ok_or_else(past)?;
                let subject = Subject { vendor: Some(vendor.clone()), ..Subject::feed(&feed.feed.name) };
                change.note(subject, Act::WaiverGranted { waiver_id: id, until: grant.until, comment: comment.into() });
                let own = held_files(change.db(), feed.id)
                    .await?
                    .into_iter()
                    .filter(|held| held.vendor == vendor_key(&vendor));
                let (left_out, held): (Vec<_>, Vec<_>) = own.partition(|held| held.acknowledgement.is_some());
                Ok((feed.id, id, comment, left_out, held))
            })
            .await?;

        let service = self.clone();
        let actor = actor.clone();
        let comment = format!("Waiver {id}: {comment}");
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
        Ok(Granted { waiver: one(&mut *self.pool.acquire().await?, feed, id).await?, reopened, left_out })
    }

    pub async fn end_waiver(&self, actor: &Actor, feed: &str, ending: &Ending) -> Result<Waiver> {
        self.operation(actor, Permission::ManageFeeds)?
            .on_feed(feed, async |change, feed| {
                let vendor = checked_vendor(&ending.vendor)?;
                let comment = checked_text("comment", &ending.comment, limits::COMMENT_BYTES)?;
                let none =
                    || conflict!("{} has no waiver in force. The feed's page lists those that are.", quoted(&vendor));
                let id = end_active(change, feed, &vendor, comment).await?.ok_or_else(none)?;
                let waiver = one(change.db(), feed.id, id).await?;
                Ok(waiver)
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

async fn end_active(change: &mut Change, feed: &Versioned, vendor: &str, comment: &str) -> Result<Option<i64>> {
    let ended = sqlx::query_scalar!(
        "UPDATE loadgate.waivers SET ended_at = loadgate.clock()
         WHERE feed_id = $1 AND vendor_key = $2 AND ended_at IS NULL AND until >= loadgate.today() RETURNING id",
        feed.id.0,
        vendor_key(vendor)
    );
    let ended = ended.fetch_optional(change.db()).await?;
    if let Some(id) = ended {
        let subject = Subject { vendor: Some(vendor.to_owned()), ..Subject::feed(&feed.feed.name) };
        change.note(subject, Act::WaiverEnded { waiver_id: id, ended: true, comment: comment.into() });
    }
    Ok(ended)
}

async fn one(db: &mut PgConnection, feed: FeedId, id: i64) -> Result<Waiver> {
    all(db, feed)
        .await?
        .into_iter()
        .find(|waiver| waiver.id == id)
        .ok_or_else(|| Error::internal("a waiver has vanished"))
}

async fn all(db: &mut PgConnection, feed: FeedId) -> Result<Vec<Waiver>> {
    let waivers = sqlx::query_as!(
        Waiver,
        r#"SELECT waiver.id, vendor, until, comment, author.name AS granted_by, granted_at, ended_at,
                  ended_at IS NULL AND until >= loadgate.today() AS "is_active!",
                  loadgate.key_is_back(waiver) AS "key_is_back!"
           FROM loadgate.waivers waiver JOIN loadgate.users author ON author.id = waiver.granted_by
           WHERE feed_id = $1 ORDER BY waiver.id DESC"#,
        feed.0
    );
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
