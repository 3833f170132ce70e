use axum::Json;
use axum::extract::Path;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::{Load, LoadId};
use loadgate_gate::alerts::{Alert, AlertFilter};
use loadgate_gate::intake::receive::inboxes::InboxState;
use loadgate_gate::paging::{Page, Paging};

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Alerts, newest first. They follow their causes by a few seconds.
#[utoipa::path(get, path = "/alerts", params(AlertFilter, Paging), responses((status = 200, body = Page<Alert>)))]
pub async fn list_alerts(
    Caller(service, actor): Caller,
    Params(filter): Params<AlertFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Alert>>> {
    Ok(Json(service.alerts(&actor, filter, paging).await?))
}

/// Say that a load's unusual volume is right.
#[utoipa::path(post, path = "/loads/{id}/acknowledge", request_body = Comment, responses((status = 200, body = Load),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn acknowledge_volume(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply {
    let answer = service.answer_for_load(&actor, OpenKind::Volume, id, &said.comment).await?;
    unless_it_waits(&answer, Json(service.load(&actor, id).await?))
}

/// Each inbox's last look, last file and last error, and the files that it has left.
#[utoipa::path(get, path = "/inboxes", responses((status = 200, body = Page<InboxState>)))]
pub async fn list_inboxes(Caller(service, actor): Caller) -> Reply<Json<Page<InboxState>>> {
    Ok(Json(Page::whole(service.inboxes(&actor).await?)))
}
