use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenItem;
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::open::answers::{Answered, Answering};
use loadgate_gate::open::items::ItemFilter;
use loadgate_gate::paging::{Page, Paging};

use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// All that keeps a day from being relied on, or a month from closing. The most money comes first.
#[utoipa::path(get, path = "/open-items", params(ItemFilter), responses((status = 200, body = Page<OpenItem>)))]
pub async fn list_open_items(
    Caller(service, actor): Caller,
    Params(filter): Params<ItemFilter>,
) -> Reply<Json<Page<OpenItem>>> {
    Ok(Json(Page::whole(service.open_items(&actor, &filter).await?)))
}

/// Answer open items, or answer ahead for some days.
#[utoipa::path(post, path = "/answers", request_body = Answering, responses(
    (status = 201, body = Answered),
    (status = 202, description = "It waits for a second person", body = Answered)))]
pub async fn give_answer(Caller(service, actor): Caller, JsonBody(said): JsonBody<Answering>) -> Reply {
    let answered = service.answer(&actor, &said).await?;
    Ok((if answered.first.waits() { StatusCode::ACCEPTED } else { StatusCode::CREATED }, Json(answered))
        .into_response())
}

/// Answers of every kind, newest first.
#[utoipa::path(get, path = "/answers", params(FeedFilter, Paging), responses((status = 200, body = Page<Answer>)))]
pub async fn list_answers(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Answer>>> {
    Ok(Json(service.answers(&actor, filter.feed.as_deref(), paging).await?))
}

/// Take an answer back.
#[utoipa::path(post, path = "/answers/{id}/revoke", request_body = Comment, responses((status = 200, body = Answer)))]
pub async fn revoke_answer(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Answer>> {
    Ok(Json(service.revoke_answer(&actor, id, &said.comment).await?))
}

/// For the routes of one kind of answer, each of which says what is `done` in its own way.
pub(super) fn unless_it_waits(answer: &Answer, done: impl IntoResponse) -> Reply {
    Ok(if answer.waits() { (StatusCode::ACCEPTED, Json(answer)).into_response() } else { done.into_response() })
}
