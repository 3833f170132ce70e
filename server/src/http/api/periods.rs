use axum::Json;
use axum::extract::Path;
use loadgate_core::manifest::Period;

use super::request::{Caller, Comment, Created, JsonBody, created};
use crate::service::Result;
use crate::service::paging::Page;
use crate::service::periods::Closing;
use crate::service::reviews::ReviewWithDiff;

/// Close some business dates, and record their totals.
#[utoipa::path(post, path = "/feeds/{feed}/periods", request_body = Closing, responses((status = 201, body = Period)))]
pub async fn close_period(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(closing): JsonBody<Closing>,
) -> Result<Created<Period>> {
    service.close_period(&actor, &feed, &closing).await.map(created)
}

/// All periods that have been closed, with their restatements.
#[utoipa::path(get, path = "/periods", responses((status = 200, body = Page<Period>)))]
pub async fn list_periods(Caller(service, actor): Caller) -> Result<Json<Page<Period>>> {
    Ok(Json(Page::whole(service.periods(&actor).await?)))
}

/// Propose that a period reopen. A second person approves the review.
#[utoipa::path(post, path = "/periods/{id}/reopen", request_body = Comment,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn reopen_period(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Created<ReviewWithDiff>> {
    service.with_diff(service.propose_reopening(&actor, id, &said.comment).await?).await.map(created)
}
