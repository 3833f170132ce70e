use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::pages::feeds::feed::FeedPage;
use loadgate_app::pages::open::waivers::TypedWaiver;
use loadgate_app::paths;
use loadgate_core::Permission;
use loadgate_gate::open::waivers::{Ending, Grant};
use loadgate_gate::{Result, invalid};
use serde::Deserialize;

use crate::http::problem::Reply;
use crate::http::web::feeds::list;
use crate::http::web::visitor::{Visitor, form_error};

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
) -> Reply {
    visitor.actor.require_role(Permission::ManageFeeds)?;
    let outcome = async {
        let until = until.parse().map_err(|_| invalid!("Write the last day like 2026-06-30."))?;
        visitor
            .service
            .grant_waiver(&visitor.actor, &feed, &Grant { vendor: vendor.clone(), until, comment: comment.clone() })
            .await
    };
    let outcome = match outcome.await {
        Ok((given, None)) => return Ok(Redirect::to(&paths::answer(given.id)).into_response()),
        other => other.map(drop),
    };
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
) -> Reply {
    let outcome = visitor.service.end_waiver(&visitor.actor, &feed, &Ending { vendor, comment }).await;
    answer(&visitor, feed, outcome.map(drop), None, None).await
}

async fn answer(
    visitor: &Visitor,
    feed: String,
    outcome: Result<()>,
    field: Option<&'static str>,
    typed: Option<TypedWaiver>,
) -> Reply {
    let Err(error) = outcome else {
        return Ok(Redirect::to(&(paths::feed(feed.trim()) + "#waivers")).into_response());
    };
    let (status, error) = form_error(error, field)?;
    visitor.show_as(status, FeedPage { error: Some(error), ..list::page(visitor, feed, typed).await? }).await
}
