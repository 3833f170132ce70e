use axum::Json;
use axum::extract::{Path, State};

use super::{Bearer, Comment, JsonBody};
use crate::domain::ids::LoadId;
use crate::http::params::Params;
use crate::service::alerts::{Alert, AlertFilter};
use crate::service::loads::Load;
use crate::service::paging::{Page, Paging};
use crate::service::{Result, Service};

/// Alerts, newest first. They follow their causes by a few seconds.
#[utoipa::path(get, path = "/alerts", params(AlertFilter, Paging), responses((status = 200, body = Page<Alert>)))]
pub(super) async fn list_alerts(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Alert>>> {
    service.alerts(&actor, filter, paging).await.map(Json)
}

/// Say that a load's unusual volume is right.
#[utoipa::path(post, path = "/loads/{id}/acknowledge", request_body = Comment, responses((status = 200, body = Load)))]
pub(super) async fn acknowledge_volume(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Json<Load>> {
    service.acknowledge_volumes(&actor, &[id], &said.comment).await?;
    service.load(&actor, id).await.map(Json)
}
