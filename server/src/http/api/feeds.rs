use axum::Json;
use axum::extract::Path;

use super::request::Caller;
use crate::http::ProblemDocument;
use crate::service::Result;
use crate::service::feeds::{Applied, Expecting};

/// Add a feed, or a new version of one.
#[utoipa::path(put, path = "/feeds/{feed}", request_body(content = String, content_type = "application/toml"),
    responses((status = 200, body = Applied),
        (status = 422, body = ProblemDocument, content_type = "application/problem+json")))]
pub async fn apply_feed(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    toml: String,
) -> Result<Json<Applied>> {
    service.apply_feed(&actor, Expecting::Named(&feed), &toml).await.map(Json)
}
