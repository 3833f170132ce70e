//! Answers that a vendor owes no file: for some days, or from now on.

use chrono::{DateTime, NaiveDate, Utc};
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Actor, Permission};
use serde::{Deserialize, Serialize};

use crate::{Result, Service, invalid};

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
    pub answer_id: i64,
    pub feed: String,
    /// Blank for all.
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
        let vendor = Some(self.vendor.as_str()).filter(|vendor| !vendor.is_empty()).unwrap_or("Every vendor");
        let from = &self.from;
        match self.to {
            None => write!(formatter, "{vendor} is retired from {from} on"),
            Some(to) if to == *from => write!(formatter, "{vendor} is excused for {from}"),
            Some(to) => write!(formatter, "{vendor} is excused from {from} through {to}"),
        }
    }
}

impl From<Answer> for Excuse {
    fn from(answer: Answer) -> Self {
        let Answer { id, number, feed, vendor, from, to, comment, given_by, given_at, revoked_at, .. } = answer;
        Self {
            id: number,
            answer_id: id,
            feed,
            vendor: vendor.unwrap_or_default(),
            from,
            to,
            comment,
            given_by,
            given_at,
            revoked_at,
        }
    }
}

impl Service {
    pub async fn excuse(&self, actor: &Actor, feed: &str, absence: &Absence) -> Result<Answer> {
        let days = (absence.from, Some(absence.to.unwrap_or(absence.from)));
        self.answer_ahead(actor, feed, (OpenKind::Absent, Some(&absence.vendor)), days, &absence.comment).await
    }

    pub async fn retire(&self, actor: &Actor, feed: &str, absence: &Absence) -> Result<Answer> {
        actor.require_role(Permission::Decide)?;
        if absence.to.is_some() {
            return Err(invalid!("A retirement has no last day. Leave `to` out, or excuse those days."));
        }
        self.answer_ahead(
            actor,
            feed,
            (OpenKind::Absent, Some(&absence.vendor)),
            (absence.from, None),
            &absence.comment,
        )
        .await
    }

    /// Retirements too, newest first.
    pub async fn excuses(&self, actor: &Actor, feed: &str) -> Result<Vec<Excuse>> {
        let feed = self.feed_in(&actor.require(Permission::Read)?, feed).await?;
        Ok(sqlx::query_file_as!(Excuse, "sql/open/answers/excuses.sql", feed.id.0).fetch_all(&self.pool).await?)
    }
}
