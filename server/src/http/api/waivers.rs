use axum::Json;
use axum::extract::Path;

use super::request::{Caller, Created, JsonBody, created};
use crate::service::Result;
use crate::service::paging::Page;
use crate::service::waivers::{Ending, Grant, Granted, HeldFile, Waiver};

/// Let a vendor's files in without their key, and reopen those that are held for it.
#[utoipa::path(post, path = "/feeds/{feed}/waivers", request_body = Grant, responses((status = 201, body = Granted)))]
pub async fn grant_waiver(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(grant): JsonBody<Grant>,
) -> Result<Created<Granted>> {
    service.grant_waiver(&actor, &feed, &grant).await.map(created)
}

/// End a vendor's waiver now.
#[utoipa::path(post, path = "/feeds/{feed}/waivers/end", request_body = Ending,
    responses((status = 200, body = Waiver)))]
pub async fn end_waiver(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(ending): JsonBody<Ending>,
) -> Result<Json<Waiver>> {
    service.end_waiver(&actor, &feed, &ending).await.map(Json)
}

/// All of a feed's waivers, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/waivers", responses((status = 200, body = Page<Waiver>)))]
pub async fn list_waivers(Caller(service, actor): Caller, Path(feed): Path<String>) -> Result<Json<Page<Waiver>>> {
    Ok(Json(Page::whole(service.waivers(&actor, &feed).await?.0)))
}

/// The files that are quarantined for their key. A waiver lets in those of its vendor that are not acknowledged.
#[utoipa::path(get, path = "/feeds/{feed}/waivers/held", responses((status = 200, body = Page<HeldFile>)))]
pub async fn list_held(Caller(service, actor): Caller, Path(feed): Path<String>) -> Result<Json<Page<HeldFile>>> {
    Ok(Json(Page::whole(service.held_files(&actor, &feed).await?)))
}
