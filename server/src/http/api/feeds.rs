use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;

use super::request::Caller;
use crate::http::ProblemDocument;
use crate::service::Result;
use crate::service::feeds::{Applied, Expecting};

/// Add a feed, or a new version of one. Under `hold_changes`, a new version awaits review.
#[utoipa::path(put, path = "/feeds/{feed}", request_body(content = String, content_type = "application/toml"),
    responses((status = 200, body = Applied), (status = 202, body = Applied),

        (status = 422, body = ProblemDocument, content_type = "application/problem+json")))]
pub async fn apply_feed(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    toml: String,
) -> Result<(StatusCode, Json<Applied>)> {
    let applied = service.apply_feed(&actor, Expecting::Named(&feed), &toml).await?;
    Ok((if applied.review_id.is_some() { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(applied)))
}
