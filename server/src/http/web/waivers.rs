use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::pages::feed::FeedPage;
use loadgate_app::pages::waivers::{HeldVendor, TypedWaiver, WaiverLine, Waivers};
use loadgate_app::paths;
use serde::Deserialize;

use super::feeds;
use super::present::with_query;
use super::visitor::{Visitor, form_error};
use crate::domain::access::Permission;
use crate::domain::codes::Status;
use crate::service::waivers::{Ending, Grant};
use crate::service::{Error, Result};

pub(super) async fn section(visitor: &Visitor, feed: &str, typed: Option<TypedWaiver>) -> Result<Waivers> {
    let (waivers, held) = visitor.service.waivers(&visitor.actor, feed).await?;
    let likely = || TypedWaiver {
        vendor: held.first().map(|held| held.vendor.clone()).unwrap_or_default(),
        ..TypedWaiver::default()
    };
    let typed = visitor.may(Permission::ManageFeeds).then(|| typed.unwrap_or_else(likely));
    let held = held.into_iter().map(|held| HeldVendor {
        file_count: held.arrivals.len() as i64,
        since: held.since,
        href: with_query(paths::ARRIVALS, &[("feed", feed), ("status", Status::Quarantined.as_str())]),
        vendor: held.vendor,
    });
    let lines = waivers.into_iter().map(|waiver| WaiverLine {
        granted: format!("Granted by {}, {}", waiver.granted_by, visitor.moment(waiver.granted_at)),
        until: waiver.ended_at.map_or_else(|| waiver.until.to_string(), |at| visitor.moment(at)),
        can_end: waiver.is_active && waiver.key_is_back,
        is_active: waiver.is_active,
        vendor: waiver.vendor,
        comment: waiver.comment,
    });
    Ok(Waivers { held: held.collect(), lines: lines.collect(), typed })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    vendor: String,
    until: String,
    comment: String,
}

pub async fn grant(
    visitor: Visitor,
    Path(feed): Path<String>,
    Form(Typed { vendor, until, comment }): Form<Typed>,
) -> Result<Response> {
    visitor.actor.require(Permission::ManageFeeds)?;
    let outcome = async {
        let until = until.parse().map_err(|_| Error::Invalid("Write the last day like 2026-06-30.".to_owned()))?;
        visitor
            .service
            .grant_waiver(&visitor.actor, &feed, &Grant { vendor: vendor.clone(), until, comment: comment.clone() })
            .await
            .map(drop)
    };
    let outcome = outcome.await;
    let field = [("vendor", &vendor), ("comment", &comment)]
        .into_iter()
        .find(|(_, text)| text.trim().is_empty())
        .map_or("until", |(field, _)| field);
    answer(&visitor, feed, outcome, Some(field), Some(TypedWaiver { vendor, until, comment })).await
}

pub async fn end(
    visitor: Visitor,
    Path(feed): Path<String>,
    Form(Typed { vendor, comment, .. }): Form<Typed>,
) -> Result<Response> {
    let outcome = visitor.service.end_waiver(&visitor.actor, &feed, &Ending { vendor, comment }).await;
    answer(&visitor, feed, outcome.map(drop), None, None).await
}

async fn answer(
    visitor: &Visitor,
    feed: String,
    outcome: Result<()>,
    field: Option<&'static str>,
    typed: Option<TypedWaiver>,
) -> Result<Response> {
    let Err(error) = outcome else {
        return Ok(Redirect::to(&(paths::feed(feed.trim()) + "#waivers")).into_response());
    };
    let (status, error) = form_error(error, field)?;
    visitor.show_as(status, FeedPage { error: Some(error), ..feeds::page(visitor, feed, typed).await? }).await
}
