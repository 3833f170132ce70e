use axum::Json;
use axum::extract::Path;
use loadgate_core::assure::answer::Answer;
use loadgate_gate::open::waivers::{Ending, Grant, Granted, HeldFile, Waiver};
use loadgate_gate::paging::Page;

use super::answers::unless_it_waits;
use super::request::{Caller, JsonBody, created};
use crate::http::problem::Reply;

/// Let a vendor's files in without their key, and reopen those that are held for it.
#[utoipa::path(post, path = "/feeds/{feed}/waivers", request_body = Grant, responses((status = 201, body = Granted),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn grant_waiver(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(grant): JsonBody<Grant>,
) -> Reply {
    let (answer, granted) = service.grant_waiver(&actor, &feed, &grant).await?;
    unless_it_waits(&answer, created(granted))
}

/// End a vendor's waiver now.
#[utoipa::path(post, path = "/feeds/{feed}/waivers/end", request_body = Ending,
    responses((status = 200, body = Waiver)))]
pub async fn end_waiver(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(ending): JsonBody<Ending>,
) -> Reply<Json<Waiver>> {
    Ok(Json(service.end_waiver(&actor, &feed, &ending).await?))
}

/// All of a feed's waivers, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/waivers", responses((status = 200, body = Page<Waiver>)))]
pub async fn list_waivers(Caller(service, actor): Caller, Path(feed): Path<String>) -> Reply<Json<Page<Waiver>>> {
    Ok(Json(Page::whole(service.waivers(&actor, &feed).await?.0)))
}

/// The files that are quarantined for their key. A waiver lets in those of its vendor that are not acknowledged.
#[utoipa::path(get, path = "/feeds/{feed}/waivers/held", responses((status = 200, body = Page<HeldFile>)))]
pub async fn list_held(Caller(service, actor): Caller, Path(feed): Path<String>) -> Reply<Json<Page<HeldFile>>> {
    Ok(Json(Page::whole(service.held_files(&actor, &feed).await?)))
}
