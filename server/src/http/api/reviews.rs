use axum::Json;
use axum::extract::Path;
use loadgate_core::{LoadId, ReviewId};

use super::request::{Caller, Comment, Created, JsonBody, created};
use crate::http::ProblemDocument;
use crate::http::params::Params;
use crate::service::Result;
use crate::service::paging::{Page, Paging};
use crate::service::reviews::{DiffFilter, DiffRow, ReviewFilter, ReviewWithDiff, Verdict};

/// Reviews: open ones oldest first, any other list newest first.
#[utoipa::path(get, path = "/reviews", params(ReviewFilter, Paging),
    responses((status = 200, body = Page<ReviewWithDiff>)))]
pub async fn list_reviews(
    Caller(service, actor): Caller,
    Params(filter): Params<ReviewFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<ReviewWithDiff>>> {
    let page = service.reviews(&actor, filter, paging).await?;
    let mut items = Vec::new();
    for review in page.items {
        items.push(service.with_diff(review).await?);
    }
    Ok(Json(Page { items, next: page.next }))
}

/// A review, with what it would change.
#[utoipa::path(get, path = "/reviews/{id}", responses((status = 200, body = ReviewWithDiff)))]
pub async fn show_review(Caller(service, actor): Caller, Path(id): Path<ReviewId>) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.review(&actor, id).await?).await.map(Json)
}

/// Approve it. It stays open if this is the first of two approvals.
#[utoipa::path(post, path = "/reviews/{id}/approve", request_body = Verdict, responses(
    (status = 200, body = ReviewWithDiff),
    (status = 403, description = "A maker may not approve", body = ProblemDocument,
        content_type = "application/problem+json"),
    (status = 409, description = "Stale or already decided", body = ProblemDocument,
        content_type = "application/problem+json")))]
pub async fn approve(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    JsonBody(verdict): JsonBody<Verdict>,
) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.approve(&actor, id, &verdict).await?).await.map(Json)
}

/// Refuse its loads, with a reason.
#[utoipa::path(post, path = "/reviews/{id}/reject", request_body = Verdict, responses(
    (status = 200, body = ReviewWithDiff),
    (status = 409, description = "Stale or already decided", body = ProblemDocument,
        content_type = "application/problem+json")))]
pub async fn reject(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    JsonBody(verdict): JsonBody<Verdict>,
) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.reject(&actor, id, &verdict).await?).await.map(Json)
}

/// The rows that differ, largest difference first.
#[utoipa::path(get, path = "/reviews/{id}/diff", params(DiffFilter, Paging),
    responses((status = 200, body = Page<DiffRow>)))]
pub async fn list_diff_rows(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    Params(filter): Params<DiffFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<DiffRow>>> {
    service.diff_rows(&service.review(&actor, id).await?, &filter, paging).await.map(Json)
}

/// Comment on it.
#[utoipa::path(post, path = "/reviews/{id}/comments", request_body = Comment,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn add_comment(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Created<ReviewWithDiff>> {
    service.with_diff(service.comment(&actor, id, &said.comment).await?).await.map(created)
}

/// Propose that a load cease to count.
#[utoipa::path(post, path = "/loads/{id}/withdraw", request_body = Comment,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn withdraw(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Created<ReviewWithDiff>> {
    service.with_diff(service.propose_withdrawal(&actor, id, &said.comment).await?).await.map(created)
}
