use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use super::{Bearer, Comment, JsonBody};
use crate::service::excuses::{Excuse, Plea};
use crate::service::paging::Page;
use crate::service::{Result, Service};

/// Say that a vendor owes no file for some days.
#[utoipa::path(post, path = "/feeds/{feed}/excuses", request_body = Plea, responses((status = 201, body = Excuse)))]
pub(super) async fn excuse(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    JsonBody(plea): JsonBody<Plea>,
) -> Result<(StatusCode, Json<Excuse>)> {
    Ok((StatusCode::CREATED, Json(service.excuse(&actor, &feed, &plea).await?)))
}

/// Stop expecting a vendor, until a file of theirs counts again.
#[utoipa::path(post, path = "/feeds/{feed}/retirements", request_body = Plea, responses((status = 201, body = Excuse)))]
pub(super) async fn retire(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    JsonBody(plea): JsonBody<Plea>,
) -> Result<(StatusCode, Json<Excuse>)> {
    Ok((StatusCode::CREATED, Json(service.retire(&actor, &feed, &plea).await?)))
}

/// A feed's excuses and retirements, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/excuses", responses((status = 200, body = Page<Excuse>)))]
pub(super) async fn list_excuses(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
) -> Result<Json<Page<Excuse>>> {
    Ok(Json(Page { items: service.excuses(&actor, &feed).await?, next: None }))
}

/// Take an excuse or a retirement back.
#[utoipa::path(post, path = "/excuses/{id}/revoke", request_body = Comment, responses((status = 200, body = Excuse)))]
pub(super) async fn revoke_excuse(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Json<Excuse>> {
    service.revoke_excuse(&actor, id, &said.comment).await.map(Json)
}
