//! An audit event as its table holds it.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::domain::chain::{Body, Link};
use crate::domain::ids::{ArrivalId, LoadId, ReviewId};
use crate::domain::slot::vendor_key;

#[derive(Serialize, sqlx::FromRow)]
pub struct EventRow {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub link: Link,
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub copies: Copies,
}

/// The fields of the body by which events are found. No hash covers these.
#[derive(PartialEq, Serialize, sqlx::FromRow)]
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
