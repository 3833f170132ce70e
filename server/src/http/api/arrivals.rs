use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::{API_ROOT, Bearer};
use crate::domain::codes::{Origin, Standing};
use crate::domain::ids::ArrivalId;
use crate::http::params::Params;
use crate::http::{ProblemDocument, download};
use crate::service::arrivals::{Arrival, Search};
use crate::service::intake::{Submission, Upload};
use crate::service::loads::LoadFilter;
use crate::service::paging::{Page, Paging};
use crate::service::{Result, Service};

/// Send a file. It is safe to send again.
#[utoipa::path(post, path = "/feeds/{feed}/arrivals", params(("feed" = String, Path), Submission),
    request_body(content = Vec<u8>, content_type = "application/octet-stream"),
    responses(
        (status = 201, description = "Its content counts", body = Arrival),
        (status = 202, description = "It awaits review", body = Arrival),
        (status = 422, description = "It does not count", body = ProblemDocument)))]
pub(super) async fn submit(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(feed): Path<String>,
    Params(submission): Params<Submission>,
    body: Body,
) -> Result<Response> {
    let admission = service.admit(&actor, Origin::Api, &feed, submission).await?;
    let arrival = service.submit(admission, Upload::receive(body.into_data_stream()).await?).await?;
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

/// Arrivals, newest first.
#[utoipa::path(get, path = "/arrivals", params(LoadFilter, Search, Paging), responses((status = 200, body = Page<Arrival>)))]
pub(super) async fn list(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(filter): Params<LoadFilter>,
    Params(search): Params<Search>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Arrival>>> {
    service.arrivals(&actor, &filter, &search, paging).await.map(Json)
}

/// An arrival as it stands now.
#[utoipa::path(get, path = "/arrivals/{id}", responses((status = 200, body = Arrival)))]
pub(super) async fn show(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ArrivalId>,
) -> Result<Json<Arrival>> {
    service.arrival(&actor, id).await.map(Json)
}

/// Its original bytes.
#[utoipa::path(get, path = "/arrivals/{id}/file", responses((status = 200, content_type = "application/octet-stream")))]
pub(super) async fn file(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ArrivalId>,
) -> Result<Response> {
    download::file(&service, &actor, id).await
}
