//! A feed's text, edited in the browser.

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::pages::feeds::editor::FeedEditorPage;
use loadgate_app::paths;
use loadgate_core::Feed;
use loadgate_core::access::Permission;
use loadgate_core::propose::Preset;
use loadgate_gate::Result;
use loadgate_gate::feeds::{Applied, Expecting};
use serde::Deserialize;

use super::list::current;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::visitor::{Visitor, form_error};

const STARTER: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/settlement/feed.toml"));

#[derive(Deserialize)]
pub struct Typed {
    toml: String,
    #[serde(default)]
    version: i32,
    /// A later version, which the author has seen and means to replace.
    over: Option<i32>,
}

pub(super) fn for_a_new_feed(toml: String) -> FeedEditorPage {
    FeedEditorPage { editing: None, toml, conflict: None, is_held: false, error: None }
}

#[derive(Deserialize)]
pub struct Start {
    preset: Option<Preset>,
}

pub async fn add_form(visitor: Visitor, Params(start): Params<Start>) -> Reply {
    visitor.actor.require_role(Permission::AddFeeds)?;
    visitor
        .show(for_a_new_feed(
            start.preset.map_or_else(|| STARTER.to_owned(), |preset| preset.proposal(&Default::default()).toml),
        ))
        .await
}

pub async fn add(visitor: Visitor, Form(Typed { toml, .. }): Form<Typed>) -> Reply {
    let (status, error) = match visitor.service.apply_feed(&visitor.actor, Expecting::NewFeed, &toml).await {
        Ok(applied) if applied.is_hidden => return super::list::now_hidden(&visitor, &applied.name).await,
        Ok(applied) => return Ok(onward(&applied, paths::feed(&applied.name))),
        Err(error) => form_error(error, Some("toml"))?,
    };
    visitor.show_as(status, FeedEditorPage { error: Some(error), ..for_a_new_feed(toml) }).await
}

pub async fn edit_form(visitor: Visitor, Path(name): Path<String>) -> Reply {
    visitor.actor.require_role(Permission::ManageFeeds)?;
    visitor.show(as_it_stands(&visitor, &name).await?.1).await
}

pub async fn edit(visitor: Visitor, Path(name): Path<String>, Form(typed): Form<Typed>) -> Reply {
    let seen = typed.over.unwrap_or(typed.version);
    let (status, error) =
        match visitor.service.apply_feed(&visitor.actor, Expecting::Version(&name, seen), &typed.toml).await {
            Ok(applied) if applied.is_hidden => return super::list::now_hidden(&visitor, &name).await,
            Ok(applied) => return Ok(onward(&applied, paths::feed(&name))),
            Err(error) => form_error(error, Some("toml"))?,
        };
    let (version, theirs) = as_it_stands(&visitor, &name).await?;
    let conflict =
        (version != seen).then(|| (version, present::text_diff(&theirs.toml, &typed.toml.replace("\r\n", "\n"))));
    let page = FeedEditorPage { editing: Some((name, seen)), toml: typed.toml, conflict, error: Some(error), ..theirs };
    visitor.show_as(status, page).await
}

/// To its review, if it is held.
pub(crate) fn onward(applied: &Applied, otherwise: String) -> Response {
    Redirect::to(&applied.review_id.or(applied.rereading_id).map_or(otherwise, |review| paths::review(review.0)))
        .into_response()
}

async fn as_it_stands(visitor: &Visitor, name: &str) -> Result<(i32, FeedEditorPage)> {
    let versions = visitor.service.feed_versions(&visitor.actor, name).await?;
    let (version, toml) = current(&versions).map(|current| (current.version, current.toml.clone()))?;
    let is_held = Feed::parse(&toml)?.review.hold_changes;
    Ok((version, FeedEditorPage { editing: Some((name.to_owned(), version)), is_held, ..for_a_new_feed(toml) }))
}
