//! A person's word that a vendor owes no file: for some days, or from now on.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::{Act, Actor, FeedId, Permission, Subject, canonical_text, limits, quoted, vendor_key};
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use crate::feeds::Versioned;
use crate::{Result, Service, checked_date, checked_reason, checked_text, conflict, invalid, not_found, scope};

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Plea)]
pub struct Absence {
    pub vendor: String,
    /// The first business date without a file.
    pub from: NaiveDate,
    /// The last, included; by default the first. A retirement has none.
    pub to: Option<NaiveDate>,
    pub comment: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Excuse {
    pub id: i64,
    pub feed: String,
    pub vendor: String,
    pub from: NaiveDate,
    /// Null for a retirement.
    pub to: Option<NaiveDate>,
    pub comment: String,
    pub given_by: String,
    pub given_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

impl std::fmt::Display for Excuse {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { vendor, from, .. } = self;
        match self.to {
            None => write!(formatter, "{vendor} is retired from {from} on"),
            Some(to) if to == *from => write!(formatter, "{vendor} is excused for {from}"),
            Some(to) => write!(formatter, "{vendor} is excused from {from} through {to}"),
        }
    }
}

impl Excuse {
    fn subject(&self) -> Subject {
        Subject { vendor: Some(self.vendor.clone()), ..Subject::feed(&self.feed) }
    }
}

impl Service {
    pub async fn excuse(&self, actor: &Actor, feed: &str, absence: &Absence) -> Result<Excuse> {
        actor.require_role(Permission::Decide)?;
        let to = checked_date("last day", absence.to.unwrap_or(absence.from))?;
        if to < absence.from {
            return Err(invalid!("The last day is before the first. Swap them."));
        }
        self.give(actor, feed, absence, Some(to)).await
    }

    pub async fn retire(&self, actor: &Actor, feed: &str, absence: &Absence) -> Result<Excuse> {
        actor.require_role(Permission::Decide)?;
        if absence.to.is_some() {
            return Err(invalid!("A retirement has no last day. Leave `to` out, or excuse those days."));
        }
        self.give(actor, feed, absence, None).await
    }

    async fn give(&self, actor: &Actor, feed: &str, absence: &Absence, to: Option<NaiveDate>) -> Result<Excuse> {
        let operation = self.operation(actor, Permission::Decide)?;
        let from = checked_date("first day", absence.from)?;
        let comment = checked_reason("no file is owed", &absence.comment)?;
        let key = vendor_key(checked_text("vendor", &canonical_text(&absence.vendor), limits::SLOT_TEXT_BYTES)?);
        operation
            .on_feed(feed, async |change, Versioned { id: feed_id, .. }| {
                let known = sqlx::query_file!("sql/open/excuses/known_vendor.sql", feed_id.0, key);
                let known = known.fetch_one(change.db()).await?;
                let unknown = || {
                    invalid!(
                        "The feed {feed} expects no vendor {}. The calendar lists those that it does.",
                        quoted(&absence.vendor)
                    )
                };
                let vendor = known.vendor.ok_or_else(unknown)?;
                if let Some(last) = known.last_counted.filter(|last| to.is_none() && *last >= from) {
                    return Err(conflict!(
                        "A file of {vendor} counts for {last}. Retire it from a later day, or excuse these days."
                    ));
                }
                let insert = sqlx::query_scalar!(
                    "INSERT INTO loadgate.excuses (feed_id, vendor, vendor_key, first_day, last_day, comment, given_by)
             VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id",
                    feed_id.0,
                    vendor,
                    key,
                    from,
                    to,
                    comment,
                    actor.id.0
                );
                let id = insert.fetch_one(change.db()).await?;
                let excuse = one(change.db(), id).await?;
                let excuse_id = id;
                let comment = comment.to_owned();
                let act = match to {
                    Some(to) => Act::DeliveryExcused { excuse_id, from, to, comment },
                    None => Act::VendorRetired { excuse_id, from, to: (), comment },
                };
                change.note(excuse.subject(), act);
                Ok(excuse)
            })
            .await
    }

    pub async fn revoke_excuse(&self, actor: &Actor, id: i64, comment: &str) -> Result<Excuse> {
        let operation = self.operation(actor, Permission::Decide)?;
        let feed = one(&self.pool, id).await?.feed;
        scope::owns(&operation.scope, &feed, format_args!("excuse {id}"))?;
        operation
            .on_feed(&feed, async |change, _| {
                let comment = checked_reason("the files are owed after all", comment)?;
                let update = sqlx::query!(
                    "UPDATE loadgate.excuses SET revoked_at = loadgate.clock() WHERE id = $1 AND revoked_at IS NULL",
                    id
                );
                if update.execute(change.db()).await?.rows_affected() == 0 {
                    return Err(conflict!("Excuse {id} has been revoked already."));
                }
                let excuse = one(change.db(), id).await?;
                change.note(
                    excuse.subject(),
                    Act::ExcuseRevoked { excuse_id: id, revoked: true, comment: comment.into() },
                );
                Ok(excuse)
            })
            .await
    }

    /// Retirements too, newest first.
    pub async fn excuses(&self, actor: &Actor, feed: &str) -> Result<Vec<Excuse>> {
        let scope = actor.require(Permission::Read)?;
        find(&self.pool, Some(self.feed_in(&scope, feed).await?.id), None).await
    }
}

async fn one(db: impl PgExecutor<'_>, id: i64) -> Result<Excuse> {
    find(db, None, Some(id)).await?.pop().ok_or_else(|| not_found!("There is no excuse {id}."))
}

async fn find(db: impl PgExecutor<'_>, feed: Option<FeedId>, id: Option<i64>) -> Result<Vec<Excuse>> {
    let excuses = sqlx::query_as!(
        Excuse,
        r#"SELECT excuse.id, feed.name AS feed, vendor, first_day AS "from", last_day AS "to", comment,
                  users.name AS given_by, given_at, revoked_at
           FROM loadgate.excuses excuse JOIN loadgate.feeds feed ON feed.id = feed_id
           JOIN loadgate.users ON users.id = given_by
           WHERE feed_id = $1 OR excuse.id = $2 ORDER BY excuse.id DESC"#,
        feed.map(i64::from),
        id
    );
    Ok(excuses.fetch_all(db).await?)
}
