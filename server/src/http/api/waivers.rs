use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use super::{Bearer, JsonBody};
use crate::service::paging::Page;
use crate::service::waivers::{Ending, Grant, Granted, Waiver};
use crate::service::{Result, Service};

/// Let a vendor's files in without their key, and reopen those that are held for it.
#[utoipa::path(post, path = "/feeds/{feed}/waivers", request_body = Grant, responses((status = 201, body = Granted)))]
pub(super) async fn grant_waiver(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    JsonBody(grant): JsonBody<Grant>,
) -> Result<(StatusCode, Json<Granted>)> {
    Ok((StatusCode::CREATED, Json(service.grant_waiver(&actor, &feed, &grant).await?)))
}

/// End a vendor's waiver now.
#[utoipa::path(post, path = "/feeds/{feed}/waivers/end", request_body = Ending, responses((status = 200, body = Waiver)))]
pub(super) async fn end_waiver(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    JsonBody(ending): JsonBody<Ending>,
) -> Result<Json<Waiver>> {
    service.end_waiver(&actor, &feed, &ending).await.map(Json)
}

/// All of a feed's waivers, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/waivers", responses((status = 200, body = Page<Waiver>)))]
pub(super) async fn list_waivers(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
) -> Result<Json<Page<Waiver>>> {
    Ok(Json(Page { items: service.waivers(&actor, &feed).await?.0, next: None }))
}
