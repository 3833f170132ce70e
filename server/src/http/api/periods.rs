use axum::Json;
use axum::extract::Path;
use chrono::NaiveDate;
use loadgate_core::manifest::Period;
use loadgate_gate::audit::evidence::Sampling;
use loadgate_gate::close::periods::Closing;
use loadgate_gate::close::{Checklist, Close, CloseRequest};
use loadgate_gate::paging::Page;
use loadgate_gate::reviews::ReviewWithDiff;

use super::request::{Caller, Comment, Created, JsonBody, created};
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::{ProblemDocument, Reply};

/// Close some days in one feed, as `POST /closes` does.
#[utoipa::path(post, path = "/feeds/{feed}/periods", request_body = Closing, responses((status = 201, body = Period)))]
pub async fn close_period(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    JsonBody(closing): JsonBody<Closing>,
) -> Reply<Created<Period>> {
    Ok(created(service.close_period(&actor, &feed, &closing).await?))
}

/// All periods that have been closed, with their restatements.
#[utoipa::path(get, path = "/periods", responses((status = 200, body = Page<Period>)))]
pub async fn list_periods(Caller(service, actor): Caller) -> Reply<Json<Page<Period>>> {
    Ok(Json(Page::whole(service.periods(&actor).await?)))
}

/// Propose that a period reopen, with all others of its close. A second person approves the review.
#[utoipa::path(post, path = "/periods/{id}/reopen", request_body = Comment,
    responses((status = 201, body = ReviewWithDiff)))]
pub async fn reopen_period(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Created<ReviewWithDiff>> {
    Ok(created(service.with_diff(service.propose_reopening(&actor, id, &said.comment).await?).await?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ChecklistDays {
    from: NaiveDate,
    /// Included
    to: NaiveDate,
    /// One, or several with commas between them; by default all
    feed: Option<String>,
}

/// What a close of these days would record, and what is open on them.
#[utoipa::path(get, path = "/checklist", params(ChecklistDays), responses((status = 200, body = Checklist)))]
pub async fn show_checklist(
    Caller(service, actor): Caller,
    Params(days): Params<ChecklistDays>,
) -> Reply<Json<Checklist>> {
    let feeds: Vec<String> = days.feed.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect();
    Ok(Json(service.checklist(&actor, &feeds, days.from, days.to).await?))
}

/// Close some days in one feed or many.
#[utoipa::path(post, path = "/closes", request_body = CloseRequest, responses(
    (status = 201, body = Close),
    (status = 409, description = "With the open items as `blockers`", body = ProblemDocument,
        content_type = "application/problem+json")))]
pub async fn close(Caller(service, actor): Caller, JsonBody(request): JsonBody<CloseRequest>) -> Reply<Created<Close>> {
    Ok(service.close(&actor, &request).await.map(created)?)
}

/// A close, with its periods.
#[utoipa::path(get, path = "/closes/{id}", responses((status = 200, body = Close)))]
pub async fn show_close(Caller(service, actor): Caller, Path(id): Path<i64>) -> Reply<Json<Close>> {
    Ok(Json(service.close_by_id(&actor, id).await?))
}

/// The evidence pack of a close.
#[utoipa::path(get, path = "/closes/{id}/pack", params(Sampling),
    responses((status = 200, content_type = "application/zip")))]
pub async fn export_close(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
    Params(sampling): Params<Sampling>,
) -> Reply {
    Ok(service.close_pack(&actor, id, &sampling).await.map(download::export)?)
}
