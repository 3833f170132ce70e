use axum::Json;
use axum::extract::Path;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_gate::open::excuses::{Absence, Excuse};
use loadgate_gate::paging::Page;

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody, created};
use crate::http::problem::Reply;

/// Say that a vendor owes no file for some days.
#[utoipa::path(post, path = "/feeds/{feed}/excuses", request_body = Absence, responses((status = 201, body = Excuse),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn excuse(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(absence): JsonBody<Absence>,
) -> Reply {
    let answer = service.excuse(&actor, &feed, &absence).await?;
    unless_it_waits(&answer, created(Excuse::from(answer.clone())))
}

/// Stop expecting a vendor, until a file of theirs counts again.
#[utoipa::path(post, path = "/feeds/{feed}/retirements", request_body = Absence, responses((status = 201, body = Excuse),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn retire(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(absence): JsonBody<Absence>,
) -> Reply {
    let answer = service.retire(&actor, &feed, &absence).await?;
    unless_it_waits(&answer, created(Excuse::from(answer.clone())))
}

/// A feed's excuses and retirements, newest first.
#[utoipa::path(get, path = "/feeds/{feed}/excuses", responses((status = 200, body = Page<Excuse>)))]
pub async fn list_excuses(Caller(service, actor): Caller, Path(feed): Path<String>) -> Reply<Json<Page<Excuse>>> {
    Ok(Json(Page::whole(service.excuses(&actor, &feed).await?)))
}

/// Take an excuse or a retirement back.
#[utoipa::path(post, path = "/excuses/{id}/revoke", request_body = Comment, responses((status = 200, body = Excuse)))]
pub async fn revoke_excuse(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Excuse>> {
    Ok(Json(service.revoke_numbered(&actor, (OpenKind::Absent, "excuse"), id, &said.comment).await?.into()))
}
