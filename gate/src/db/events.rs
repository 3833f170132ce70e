//! An audit event as its table holds it.

use chrono::{DateTime, Utc};
use loadgate_core::audit::{Body, Link};
use loadgate_core::{ArrivalId, LoadId, ReviewId, vendor_key};
use serde::Serialize;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, Row as _};

#[derive(Serialize)]
pub struct EventRow {
    #[serde(flatten)]
    pub link: Link,
    #[serde(flatten)]
    pub copies: Copies,
}

/// The fields of the body by which events are found. No hash covers these.
#[derive(PartialEq, Serialize)]
pub struct Copies {
    at: DateTime<Utc>,
    actor: String,
    action: String,
    feed: Option<String>,
    vendor_key: Option<String>,
    arrival_id: Option<ArrivalId>,
    pub load_id: Option<LoadId>,
    review_id: Option<ReviewId>,
}

impl Copies {
    pub fn of(Body { at, actor, event, .. }: Body) -> Self {
        let subject = event.subject;
        Self {
            at,
            actor,
            action: event.action.to_string(),
            feed: subject.feed,
            vendor_key: subject.vendor.as_deref().map(vendor_key),
            arrival_id: subject.arrival_id,
            load_id: subject.load_id,
            review_id: subject.review_id,
        }
    }
}

pub(crate) fn link(row: &PgRow) -> sqlx::Result<Link> {
    let digest = |name: &str| row.try_get::<String, _>(name).map(Into::into);
    Ok(Link { seq: row.try_get("seq")?, prev: digest("prev")?, hash: digest("hash")?, body: row.try_get("body")? })
}

impl FromRow<'_, PgRow> for EventRow {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let id = |name: &str| row.try_get::<Option<i64>, _>(name);
        let copies = Copies {
            at: row.try_get("at")?,
            actor: row.try_get("actor")?,
            action: row.try_get("action")?,
            feed: row.try_get("feed")?,
            vendor_key: row.try_get("vendor_key")?,
            arrival_id: id("arrival_id")?.map(ArrivalId),
            load_id: id("load_id")?.map(LoadId),
            review_id: id("review_id")?.map(ReviewId),
        };
        Ok(Self { link: link(row)?, copies })
    }
}
