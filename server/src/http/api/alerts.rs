use axum::Json;
use axum::extract::Path;
use loadgate_core::{Load, LoadId};

use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::service::Result;
use crate::service::alerts::{Alert, AlertFilter};
use crate::service::inboxes::InboxState;
use crate::service::paging::{Page, Paging};

/// Alerts, newest first. They follow their causes by a few seconds.
#[utoipa::path(get, path = "/alerts", params(AlertFilter, Paging), responses((status = 200, body = Page<Alert>)))]
pub async fn list_alerts(
    Caller(service, actor): Caller,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Alert>>> {
    service.alerts(&actor, filter, paging).await.map(Json)
}

/// Say that a load's unusual volume is right.
#[utoipa::path(post, path = "/loads/{id}/acknowledge", request_body = Comment, responses((status = 200, body = Load)))]
pub async fn acknowledge_volume(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Result<Json<Load>> {
    service.acknowledge_volumes(&actor, &[id], &said.comment).await?;
    service.load(&actor, id).await.map(Json)
}

/// Each inbox's last look, last file and last error, and the files that it has left.
#[utoipa::path(get, path = "/inboxes", responses((status = 200, body = Page<InboxState>)))]
pub async fn list_inboxes(Caller(service, actor): Caller) -> Result<Json<Page<InboxState>>> {
    service.inboxes(&actor).await.map(Page::whole).map(Json)
}
