use axum::Json;
use axum::extract::{Path, State};

use super::{Bearer, Comment, JsonBody};
use crate::domain::ids::ArrivalId;
use crate::http::params::Params;
use crate::service::feeds::FeedFilter;
use crate::service::paging::{Page, Paging};
use crate::service::quarantines::Quarantine;
use crate::service::{Result, Service};

/// Quarantines that nobody has acknowledged, with the repeats of one as one.
#[utoipa::path(get, path = "/quarantines", params(FeedFilter, Paging), responses((status = 200, body = Page<Quarantine>)))]
pub(super) async fn list_quarantines(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Quarantine>>> {
    service.quarantines(&actor, filter.feed.as_deref(), paging).await.map(Json)
}

/// Acknowledge a quarantine and its earlier repeats. The answer lists their arrivals.
#[utoipa::path(post, path = "/arrivals/{id}/acknowledge", request_body = Comment, responses((status = 200, body = Page<ArrivalId>)))]
pub(super) async fn acknowledge(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<ArrivalId>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Json<Page<ArrivalId>>> {
    Ok(Json(Page { items: service.acknowledge(&actor, id, &said.comment).await?, next: None }))
}
