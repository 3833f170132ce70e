use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Path, Request};
use loadgate_core::Permission;
use loadgate_gate::audit::attachments::{Attachment, Holder};
use loadgate_gate::paging::Page;

use super::arrivals::receive;
use super::request::{Caller, Created, created};
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Named {
    #[serde(default)]
    filename: String,
}

/// Attach a file to a review.
#[utoipa::path(post, path = "/reviews/{id}/attachments", params(Named),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Attachment)))]
pub async fn attach_to_review(
    caller: Caller,
    Path(id): Path<i64>,
    Params(named): Params<Named>,
    request: Request,
) -> Reply<Created<Attachment>> {
    attach(caller, Holder::Review(id), named, request).await
}

/// The files that are attached to a review.
#[utoipa::path(get, path = "/reviews/{id}/attachments", responses((status = 200, body = Page<Attachment>)))]
pub async fn list_review_attachments(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Page<Attachment>>> {
    Ok(Json(Page::whole(service.attachments(&actor, Holder::Review(id)).await?)))
}

/// Attach a file to an answer.
#[utoipa::path(post, path = "/answers/{id}/attachments", params(Named),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Attachment)))]
pub async fn attach_to_answer(
    caller: Caller,
    Path(id): Path<i64>,
    Params(named): Params<Named>,
    request: Request,
) -> Reply<Created<Attachment>> {
    attach(caller, Holder::Answer(id), named, request).await
}

/// The files that are attached to an answer.
#[utoipa::path(get, path = "/answers/{id}/attachments", responses((status = 200, body = Page<Attachment>)))]
pub async fn list_answer_attachments(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Page<Attachment>>> {
    Ok(Json(Page::whole(service.attachments(&actor, Holder::Answer(id)).await?)))
}

/// Attach a file to a close.
#[utoipa::path(post, path = "/closes/{id}/attachments", params(Named),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = Attachment)))]
pub async fn attach_to_close(
    caller: Caller,
    Path(id): Path<i64>,
    Params(named): Params<Named>,
    request: Request,
) -> Reply<Created<Attachment>> {
    attach(caller, Holder::Close(id), named, request).await
}

/// The files that are attached to a close.
#[utoipa::path(get, path = "/closes/{id}/attachments", responses((status = 200, body = Page<Attachment>)))]
pub async fn list_close_attachments(
    Caller(service, actor): Caller,
    Path(id): Path<i64>,
) -> Reply<Json<Page<Attachment>>> {
    Ok(Json(Page::whole(service.attachments(&actor, Holder::Close(id)).await?)))
}

/// An attachment's bytes, always as a download.
#[utoipa::path(get, path = "/attachments/{id}", responses((status = 200, content_type = "application/octet-stream")))]
pub async fn download_attachment(Caller(service, actor): Caller, Path(id): Path<i64>) -> Reply {
    download::attached(&service, &actor, id).await
}

async fn attach(
    Caller(service, actor): Caller,
    holder: Holder,
    named: Named,
    request: Request,
) -> Reply<Created<Attachment>> {
    actor.require_role(Permission::Decide)?;
    let (parts, body) = request.into_parts();
    Attachment::check_size(body.size_hint().lower().max(1))?;
    let file = receive(&parts.headers, body).await?;
    Ok(created(service.attach(&actor, holder, &named.filename, file).await?))
}
