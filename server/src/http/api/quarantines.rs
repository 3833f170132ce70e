use axum::Json;
use axum::extract::Path;
use loadgate_core::ArrivalId;
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::open::quarantines::Quarantine;
use loadgate_gate::paging::{Page, Paging};

use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Quarantines that nobody has acknowledged, with the repeats of one as one.
#[utoipa::path(get, path = "/quarantines", params(FeedFilter, Paging),
    responses((status = 200, body = Page<Quarantine>)))]
pub async fn list_quarantines(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Quarantine>>> {
    Ok(Json(service.quarantines(&actor, filter.feed.as_deref(), paging).await?))
}

/// Acknowledge a quarantine and its earlier repeats. The answer lists their arrivals.
#[utoipa::path(post, path = "/arrivals/{id}/acknowledge", request_body = Comment,
    responses((status = 200, body = Page<ArrivalId>)))]
pub async fn acknowledge(
    Caller(service, actor): Caller,
    Path(id): Path<ArrivalId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Page<ArrivalId>>> {
    Ok(Json(Page::whole(service.acknowledge(&actor, id, &said.comment).await?)))
}

/// Acknowledge every quarantine that a clean resend has settled. The answer lists their arrivals.
#[utoipa::path(post, path = "/quarantines/clear", params(FeedFilter), request_body = Comment,
    responses((status = 200, body = Page<ArrivalId>)))]
pub async fn clear_settled(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Page<ArrivalId>>> {
    Ok(Json(Page::whole(service.clear_settled(&actor, filter.feed.as_deref(), &said.comment).await?)))
}
