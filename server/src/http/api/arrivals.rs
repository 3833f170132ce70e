use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::IntoResponse;
use loadgate_connectors::upload::Upload;
use loadgate_core::manifest::LoadFilter;
use loadgate_core::{ArrivalId, Origin, Standing};
use loadgate_gate::intake::{BackfillReport, Grouping, Submission};
use loadgate_gate::manifest::arrivals::{Arrival, Search};
use loadgate_gate::paging::{Page, Paging};
use loadgate_gate::{Result, invalid};

use super::request::{API_ROOT, BYTE_COUNT, Caller, Comment, IDEMPOTENCY_KEY, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::{ProblemDocument, download};

/// Send a file. It is safe to send again.
#[utoipa::path(post, path = "/feeds/{feed}/arrivals", params(("feed" = String, Path), Submission,
        ("Idempotency-Key" = Option<String>, Header,
            description = "The same key and request returns the first arrival as it stands now"),
        ("Loadgate-Byte-Count" = Option<u64>, Header,
            description = "The file's size, so that one too large is refused before it is sent")),
    request_body(content = String, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "Its content counts", body = Arrival),
        (status = 202, description = "It awaits review", body = Arrival),
        (status = 422, description = "It does not count", body = ProblemDocument,
            content_type = "application/problem+json")))]
pub async fn submit(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(submission): Params<Submission>,
    headers: HeaderMap,
    body: Body,
) -> Reply {
    let idempotency_key = headers.get(IDEMPOTENCY_KEY).map(|key| key.as_bytes().escape_ascii().to_string());
    let admission = service.admit(&actor, Origin::Api, &feed, Submission { idempotency_key, ..submission }).await?;
    let arrival = service.submit(admission, receive(&headers, body).await?).await?;
    let location = [(header::LOCATION, format!("{API_ROOT}/arrivals/{}", arrival.id))];
    Ok(match arrival.standing {
        Standing::Counted => (StatusCode::CREATED, location, Json(arrival)).into_response(),
        Standing::AwaitingReview => (StatusCode::ACCEPTED, location, Json(arrival)).into_response(),
        Standing::NotCounted => {
            let detail = arrival.leading_load().map(|load| load.message.clone()).unwrap_or_default();
            let problem = ProblemDocument::new(StatusCode::UNPROCESSABLE_ENTITY, "not-counted", detail);
            ProblemDocument { arrival: Some(Box::new(arrival)), ..problem }.into_response()
        }
    })
}

/// Send an export of a raw table through the gate, group by group. It is safe to send again.
#[utoipa::path(post, path = "/feeds/{feed}/backfills", params(("feed" = String, Path), Grouping),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 200, body = BackfillReport)))]
pub async fn backfill(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(grouping): Params<Grouping>,
    headers: HeaderMap,
    body: Body,
) -> Reply<Json<BackfillReport>> {
    let admission = service.admit(&actor, Origin::Backfill, &feed, Submission::default()).await?;
    Ok(Json(service.backfill(admission, grouping, receive(&headers, body).await?).await?))
}

pub(super) async fn receive(headers: &HeaderMap, body: Body) -> Result<Upload> {
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        return Err(invalid!("Send the file itself as the body, not a form: with curl, --data-binary @FILE."));
    }
    let stated =
        [header::CONTENT_LENGTH.as_str(), BYTE_COUNT].map(|name| headers.get(name)?.to_str().ok()?.parse().ok());
    Upload::check_size(stated.into_iter().flatten().max().unwrap_or(0))?;
    Ok(Upload::receive(body.into_data_stream()).await?)
}

/// Read its bytes again under today's feed.
#[utoipa::path(post, path = "/arrivals/{id}/reopen", request_body = Comment, responses((status = 200, body = Arrival)))]
pub async fn reopen(
    Caller(service, actor): Caller,
    Path(id): Path<ArrivalId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply<Json<Arrival>> {
    Ok(Json(service.reopen(&actor, id, &said.comment).await?))
}

/// Arrivals, newest first.
#[utoipa::path(get, path = "/arrivals", params(LoadFilter, Search, Paging),
    responses((status = 200, body = Page<Arrival>)))]
pub async fn list_arrivals(
    Caller(service, actor): Caller,
    Params(filter): Params<LoadFilter>,
    Params(search): Params<Search>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Arrival>>> {
    Ok(Json(service.arrivals(&actor, &filter, &search, paging).await?))
}

/// An arrival as it stands now.
#[utoipa::path(get, path = "/arrivals/{id}", responses((status = 200, body = Arrival)))]
pub async fn show_arrival(Caller(service, actor): Caller, Path(id): Path<ArrivalId>) -> Reply<Json<Arrival>> {
    Ok(Json(service.arrival(&actor, id).await?))
}

/// Its original bytes.
#[utoipa::path(get, path = "/arrivals/{id}/file", responses((status = 200, content_type = "application/octet-stream")))]
pub async fn download_file(Caller(service, actor): Caller, Path(id): Path<ArrivalId>) -> Reply {
    download::file(&service, &actor, id).await
}

/// Its content, if it came encrypted.
#[utoipa::path(get, path = "/arrivals/{id}/decrypted",
    responses((status = 200, content_type = "application/octet-stream")))]
pub async fn download_decrypted_file(Caller(service, actor): Caller, Path(id): Path<ArrivalId>) -> Reply {
    download::decrypted_file(&service, &actor, id).await
}
