use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;

use super::{Bearer, Comment, JsonBody};
use crate::service::paging::Page;
use crate::service::periods::{Closing, Period};
use crate::service::reviews::ReviewWithDiff;
use crate::service::{Result, Service};

/// Close some business dates, and record their totals.
#[utoipa::path(post, path = "/feeds/{feed}/periods", request_body = Closing, responses((status = 201, body = Period)))]
pub(super) async fn close_period(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    JsonBody(closing): JsonBody<Closing>,
) -> Result<(StatusCode, Json<Period>)> {
    Ok((StatusCode::CREATED, Json(service.close_period(&actor, &feed, &closing).await?)))
}

/// All periods that have been closed, with their restatements.
#[utoipa::path(get, path = "/periods", responses((status = 200, body = Page<Period>)))]
pub(super) async fn list_periods(State(service): State<Service>, Bearer(actor): Bearer) -> Result<Json<Page<Period>>> {
    Ok(Json(Page { items: service.periods(&actor).await?, next: None }))
}

/// Propose that a period reopen. A second person approves the review.
#[utoipa::path(post, path = "/periods/{id}/reopen", request_body = Comment, responses((status = 201, body = ReviewWithDiff)))]
pub(super) async fn reopen_period(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<(StatusCode, Json<ReviewWithDiff>)> {
    Ok((
        StatusCode::CREATED,
        Json(service.with_diff(service.propose_reopening(&actor, id, &said.comment).await?).await?),
    ))
}
