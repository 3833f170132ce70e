use axum::Json;
use axum::extract::{Path, State};

use super::Bearer;
use crate::http::ProblemDocument;
use crate::service::feeds::{Applied, Expecting};
use crate::service::{Result, Service};

/// Add a feed, or a new version of one.
#[utoipa::path(put, path = "/feeds/{feed}", request_body(content = String, content_type = "application/toml"),
    responses((status = 200, body = Applied), (status = 422, body = ProblemDocument, content_type = "application/problem+json")))]
pub(super) async fn apply_feed(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    toml: String,
) -> Result<Json<Applied>> {
    service.apply_feed(&actor, Expecting::Named(&feed), &toml).await.map(Json)
}
