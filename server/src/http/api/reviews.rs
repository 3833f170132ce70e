use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use loadgate_core::review::proposal::{ApproveAs, Terms};
use loadgate_core::{LoadId, Origin, Review, ReviewId};
use loadgate_gate::intake::{Adjustment, Difference, Rereading};
use loadgate_gate::paging::{Page, Paging};
use loadgate_gate::reviews::{
    DiffFilter, DiffRow, Outcome, QueueFilter, ReviewFilter, ReviewWithDiff, Several, Verdict,
};
use loadgate_gate::{Result, Service};

use super::request::{Caller, Comment, Created, JsonBody, created};
use crate::http::ProblemDocument;
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Reviews: open ones oldest first, any other list newest first.
#[utoipa::path(get, path = "/reviews", params(ReviewFilter, QueueFilter, Paging),
    responses((status = 200, body = Page<ReviewWithDiff>)))]
pub async fn list_reviews(
    Caller(service, actor): Caller,
    Params(filter): Params<ReviewFilter>,
    Params(within): Params<QueueFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<ReviewWithDiff>>> {
    let page = service.reviews_within(&actor, filter, &within, paging).await?;
    let mut items = Vec::new();
    for review in page.items {
        items.push(service.with_diff(review).await?);
    }
    Ok(Json(Page { items, next: page.next }))
}

/// A review, with what it would change.
#[utoipa::path(get, path = "/reviews/{id}", responses((status = 200, body = ReviewWithDiff)))]
pub async fn show_review(Caller(service, actor): Caller, Path(id): Path<ReviewId>) -> Reply<Json<ReviewWithDiff>> {
    Ok(Json(service.with_diff(service.review(&actor, id).await?).await?))
}

#[derive(serde::Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Approving {
    /// The version that the reviewer saw.
    version: Option<i32>,
    /// Leaving lines out needs it.
    comment: Option<String>,
    #[serde(rename = "as")]
    approve_as: Option<ApproveAs>,
    #[serde(default)]
    without_lines: Vec<i32>,
    /// Those that the review lists.
    #[serde(default)]
    withdraw_adjustments: bool,
    /// Those of its `rivals` that close with it, as overtaken.
    #[serde(default)]
    overtakes: Vec<ReviewId>,
}

#[derive(serde::Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Withdrawing {
    #[serde(default)]
    #[schema(required)]
    comment: String,
    /// Only these cease to count.
    #[serde(default)]
    without_lines: Vec<i32>,
}

/// Approve it. It stays open if this is the first of two approvals.
#[utoipa::path(post, path = "/reviews/{id}/approve", request_body = Approving, responses(
    (status = 200, body = ReviewWithDiff),
    (status = 403, description = "A maker may not approve", body = ProblemDocument,
        content_type = "application/problem+json"),
    (status = 409, description = "Stale or already decided", body = ProblemDocument,
        content_type = "application/problem+json")))]
pub async fn approve(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    JsonBody(Approving { version, comment, approve_as, without_lines, withdraw_adjustments, overtakes }): JsonBody<
        Approving,
    >,
) -> Reply<Json<ReviewWithDiff>> {
    let verdict = Verdict { version, comment, approve_as, overtakes };
    let terms = Terms { without_lines, withdraw_adjustments };
    Ok(Json(service.with_diff(service.approve_on(&actor, id, &verdict, &terms).await?).await?))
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
) -> Reply<Json<ReviewWithDiff>> {
    Ok(Json(service.with_diff(service.reject(&actor, id, &verdict).await?).await?))
}

/// The rows that differ, largest difference first.
#[utoipa::path(get, path = "/reviews/{id}/diff", params(DiffFilter, Paging),
    responses((status = 200, body = Page<DiffRow>)))]
pub async fn list_diff_rows(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    Params(filter): Params<DiffFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<DiffRow>>> {
    Ok(Json(service.diff_rows(&service.review(&actor, id).await?, &filter, paging).await?))
}

/// Comment on it.
#[utoipa::path(post, path = "/reviews/{id}/comments", request_body = Comment,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn add_comment(
    Caller(service, actor): Caller,
    Path(id): Path<ReviewId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Created<ReviewWithDiff>> {
    Ok(created(service.with_diff(service.comment(&actor, id, &said.comment).await?).await?))
}

/// Propose that a load cease to count.
#[utoipa::path(post, path = "/loads/{id}/withdraw", request_body = Withdrawing,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn withdraw(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Withdrawing>,
) -> Reply<Created<ReviewWithDiff>> {
    Ok(created(
        service.with_diff(service.propose_withdrawal(&actor, id, &said.without_lines, &said.comment).await?).await?,
    ))
}

/// Approve or reject several. One that is refused does not stop the others.
#[utoipa::path(post, path = "/reviews/decisions", request_body = Several,
    responses((status = 200, body = Page<Outcome>)))]
pub async fn decide_several(
    Caller(service, actor): Caller,
    JsonBody(several): JsonBody<Several>,
) -> Reply<Json<Page<Outcome>>> {
    Ok(Json(Page::whole(service.decide_several(&actor, &several).await?)))
}

#[derive(serde::Serialize, utoipa::ToSchema)]
pub struct Held {
    review_id: ReviewId,
    #[serde(flatten)]
    review: ReviewWithDiff,
}

async fn held(service: &Service, review: Review) -> Result<(StatusCode, Json<Held>)> {
    Ok((StatusCode::ACCEPTED, Json(Held { review_id: review.id, review: service.with_diff(review).await? })))
}

/// Type rows in by hand. They count once a second person approves.
#[utoipa::path(post, path = "/feeds/{feed}/adjustments", request_body = Adjustment,
    responses((status = 202, body = Held)))]
pub async fn adjust(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(adjustment): JsonBody<Adjustment>,
) -> Reply<(StatusCode, Json<Held>)> {
    Ok(held(&service, service.adjust(&actor, Origin::Api, &feed, &adjustment).await?).await?)
}

/// The counted files that today's feed reads differently. Without dates, among the latest only.
#[utoipa::path(get, path = "/feeds/{feed}/rereading", params(Rereading),
    responses((status = 200, body = Page<Difference>)))]
pub async fn list_different_readings(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(range): Params<Rereading>,
) -> Reply<Json<Page<Difference>>> {
    Ok(Json(Page::whole(service.different_readings(&actor, &feed, &range).await?.0)))
}

/// Have those files read again, into one review.
#[utoipa::path(post, path = "/feeds/{feed}/rereading", request_body = Rereading,
    responses((status = 202, body = Held)))]
pub async fn reread(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(range): JsonBody<Rereading>,
) -> Reply<(StatusCode, Json<Held>)> {
    Ok(held(&service, service.reread(&actor, &feed, &range).await?).await?)
}
