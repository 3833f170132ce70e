use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use loadgate_gate::feeds::{Applied, Archived, Expecting, FeedListing, FeedText};
use loadgate_gate::paging::Page;
use serde::Deserialize;

use super::request::{Caller, Comment, JsonBody};
use crate::http::ProblemDocument;
use crate::http::params::Params;
use crate::http::problem::Reply;

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Applying {
    /// Say what would change, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FeedTrial {
    /// Each feed's name and text, in the order in which they would be applied.
    feeds: Vec<(String, String)>,
}

/// Add a feed, or a new version of one. Under `hold_changes`, a new version awaits review.
#[utoipa::path(put, path = "/feeds/{feed}", params(("feed" = String, Path), Applying),
    request_body(content = String, content_type = "application/toml"),
    responses((status = 200, body = Applied), (status = 202, body = Applied),
        (status = 422, body = ProblemDocument, content_type = "application/problem+json")))]
pub async fn apply_feed(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(Applying { dry_run }): Params<Applying>,
    toml: String,
) -> Reply<(StatusCode, Json<Applied>)> {
    let applied = match dry_run {
        true => service.try_feeds(&actor, &[(feed, toml)]).await?.swap_remove(0),
        false => service.apply_feed(&actor, Expecting::Named(&feed), &toml).await?,
    };
    Ok((if applied.review_id.is_some() { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(applied)))
}

/// Say what applying several feeds would change, and change nothing.
#[utoipa::path(post, path = "/feed-trials", request_body = FeedTrial, responses((status = 200, body = Page<Applied>)))]
pub async fn try_feeds(
    Caller(service, actor): Caller,
    JsonBody(trial): JsonBody<FeedTrial>,
) -> Reply<Json<Page<Applied>>> {
    Ok(Json(Page::whole(service.try_feeds(&actor, &trial.feeds).await?)))
}

/// List the feeds, archived ones too.
#[utoipa::path(get, path = "/feeds", responses((status = 200, body = Page<FeedListing>)))]
pub async fn list_feeds(Caller(service, actor): Caller) -> Reply<Json<Page<FeedListing>>> {
    Ok(Json(Page::whole(service.feeds(&actor).await?)))
}

/// A feed with its current text.
#[utoipa::path(get, path = "/feeds/{feed}", responses((status = 200, body = FeedText)))]
pub async fn show_feed(Caller(service, actor): Caller, Path(feed): Path<String>) -> Reply<Json<FeedText>> {
    Ok(Json(service.feed_text(&actor, &feed).await?))
}

/// Stop taking and expecting a feed's files. What it holds goes on counting.
#[utoipa::path(post, path = "/feeds/{feed}/archive", request_body = Comment, responses(
    (status = 200, body = Archived),
    (status = 202, description = "It waits for a second person", body = Archived)))]
pub async fn archive_feed(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<(StatusCode, Json<Archived>)> {
    let archived = service.set_archived(&actor, &feed, true, &said.comment).await?;
    Ok((if archived.review_id.is_some() { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(archived)))
}

/// Bring an archived feed back.
#[utoipa::path(post, path = "/feeds/{feed}/unarchive", request_body = Comment,
    responses((status = 200, body = FeedText)))]
pub async fn unarchive_feed(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<FeedText>> {
    Ok(Json(service.set_archived(&actor, &feed, false, &said.comment).await?.feed))
}
