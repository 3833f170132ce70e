use axum::Json;
use axum::extract::Path;

use super::request::{Caller, Comment, Created, JsonBody, created};
use crate::service::Result;
use crate::service::excuses::{Excuse, Plea};
use crate::service::paging::Page;

/// Say that a vendor owes no file for some days.
#[utoipa::path(post, path = "/feeds/{feed}/excuses", request_body = Plea, responses((status = 201, body = Excuse)))]
pub async fn excuse(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(plea): JsonBody<Plea>,
) -> Result<Created<Excuse>> {
    service.excuse(&actor, &feed, &plea).await.map(created)
}

/// Stop expecting a vendor, until a file of theirs counts again.
#[utoipa::path(post, path = "/feeds/{feed}/retirements", request_body = Plea, responses((status = 201, body = Excuse)))]
pub async fn retire(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(plea): JsonBody<Plea>,
) -> Result<Created<Excuse>> {
    service.retire(&actor, &feed, &plea).await.map(created)
}

/// A feed's excuses and retirements, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/excuses", responses((status = 200, body = Page<Excuse>)))]
pub async fn list_excuses(Caller(service, actor): Caller, Path(feed): Path<String>) -> Result<Json<Page<Excuse>>> {
    Ok(Json(Page::whole(service.excuses(&actor, &feed).await?)))
}

/// Take an excuse or a retirement back.
#[utoipa::path(post, path = "/excuses/{id}/revoke", request_body = Comment, responses((status = 200, body = Excuse)))]
pub async fn revoke_excuse(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Json<Excuse>> {
    service.revoke_excuse(&actor, id, &said.comment).await.map(Json)
}
