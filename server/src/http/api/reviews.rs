use axum::Json;
use axum::extract::{Path, State};
use bytes::Bytes;

use super::Bearer;
use crate::domain::ids::ReviewId;
use crate::http::ProblemDocument;
use crate::http::params::Params;
use crate::service::paging::{Page, Paging};
use crate::service::reviews::{ReviewFilter, ReviewWithDiff, Verdict};
use crate::service::{Error, Result, Service};

/// Reviews: open ones oldest first, any other list newest first.
#[utoipa::path(get, path = "/reviews", params(ReviewFilter, Paging), responses((status = 200, body = Page<ReviewWithDiff>)))]
pub(super) async fn list(
    State(service): State<Service>,
    Bearer(actor): Bearer,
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
pub(super) async fn show(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ReviewId>,
) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.review(&actor, id).await?).await.map(Json)
}

/// Make its loads count.
#[utoipa::path(post, path = "/reviews/{id}/approve", request_body = Verdict, responses(
    (status = 200, body = ReviewWithDiff),
    (status = 403, description = "A maker may not approve", body = ProblemDocument),
    (status = 409, description = "Stale or already decided", body = ProblemDocument)))]
pub(super) async fn approve(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ReviewId>,
    body: Bytes,
) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.approve(&actor, id, &verdict(&body)?).await?).await.map(Json)
}

/// Refuse its loads, with a reason.
#[utoipa::path(post, path = "/reviews/{id}/reject", request_body = Verdict, responses(
    (status = 200, body = ReviewWithDiff),
    (status = 409, description = "Stale or already decided", body = ProblemDocument)))]
pub(super) async fn reject(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ReviewId>,
    body: Bytes,
) -> Result<Json<ReviewWithDiff>> {
    service.with_diff(service.reject(&actor, id, &verdict(&body)?).await?).await.map(Json)
}

/// Whatever the `Content-Type`, so that a plain `curl -d` works.
fn verdict(body: &[u8]) -> Result<Verdict> {
    serde_json::from_slice(body).map_err(|error| {
        Error::Invalid(format!(r#"The body must be JSON like {{"version": 1, "comment": "…"}}: {error}."#))
    })
}
