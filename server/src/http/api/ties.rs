use axum::Json;
use axum::extract::Path;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_gate::open::ties::{Explaining, Listed, TieFilter};
use loadgate_gate::paging::{Page, Paging};
use serde_json::{Value, json};

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Each payout with its row in the other feed, and the rows that no payout claims.
#[utoipa::path(get, path = "/ties", params(TieFilter, Paging), responses((status = 200, body = Page<Listed>)))]
pub async fn list_ties(
    Caller(service, actor): Caller,
    Params(filter): Params<TieFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Listed>>> {
    Ok(Json(service.ties(&actor, &filter, paging).await?))
}

/// Say that these payouts and rows, whose sums are equal, belong together.
#[utoipa::path(post, path = "/ties/matches", request_body = Explaining, responses((status = 200, body = Page<Listed>),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn match_ties(Caller(service, actor): Caller, JsonBody(said): JsonBody<Explaining>) -> Reply {
    let answer = service.explain_ties(&actor, &said, true).await?;
    unless_it_waits(&answer, Json(Page::whole(service.explained_ties(&answer).await?)))
}

/// Say why these items differ, or have no other side.
#[utoipa::path(post, path = "/ties/explanations", request_body = Explaining,
    responses((status = 200, body = Page<Listed>),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn explain_ties(Caller(service, actor): Caller, JsonBody(said): JsonBody<Explaining>) -> Reply {
    let answer = service.explain_ties(&actor, &said, false).await?;
    unless_it_waits(&answer, Json(Page::whole(service.explained_ties(&answer).await?)))
}

/// Take a match or an explanation back.
#[utoipa::path(post, path = "/ties/explanations/{id}/revoke", request_body = Comment, responses((status = 200)))]
pub async fn revoke_tie_explanation(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Value>> {
    service.revoke_numbered(&actor, (OpenKind::Tie, "explanation"), id, &said.comment).await?;
    Ok(Json(json!({"explanation_id": id, "revoked": true})))
}
