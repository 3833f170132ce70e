use axum::Json;
use loadgate_core::audit::Checkpoint;
use loadgate_core::manifest::LoadFilter;
use loadgate_gate::audit::TrailFilter;
use loadgate_gate::audit::evidence::PackRequest;
use loadgate_gate::manifest::export::Received;

use super::request::Caller;
use crate::http::download;
use crate::http::download::Format;
use crate::http::params::Params;
use crate::http::problem::Reply;

/// The audit trail, oldest first. With any filter but time it is an extract, and each line says so.
#[utoipa::path(get, path = "/audit/export", params(Format, TrailFilter), responses((status = 200,
    content(("application/x-ndjson"), ("text/csv"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub async fn export_audit(
    Caller(service, actor): Caller,
    Params(format): Params<Format>,
    Params(filter): Params<TrailFilter>,
) -> Reply {
    Ok(service.export_audit(&actor, format.chosen(), filter).await.map(download::export)?)
}

/// The last event's number and hash, to be kept elsewhere.
#[utoipa::path(get, path = "/audit/checkpoint", responses((status = 200, body = Checkpoint)))]
pub async fn show_checkpoint(Caller(service, actor): Caller) -> Reply<Json<Checkpoint>> {
    Ok(Json(service.checkpoint(&actor).await?))
}

/// The evidence pack for a feed and period.
#[utoipa::path(get, path = "/audit/pack", params(PackRequest),
    responses((status = 200, content_type = "application/zip")))]
pub async fn export_pack(Caller(service, actor): Caller, Params(request): Params<PackRequest>) -> Reply {
    Ok(service.evidence_pack(&actor, &request).await.map(download::export)?)
}

/// The manifest, oldest first.
#[utoipa::path(get, path = "/manifest/export", params(Format, Received, LoadFilter), responses((status = 200,
    content(("application/x-ndjson"), ("text/csv"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub async fn export_manifest(
    Caller(service, actor): Caller,
    Params(format): Params<Format>,
    Params(received): Params<Received>,
    Params(filter): Params<LoadFilter>,
) -> Reply {
    Ok(service.export_manifest(&actor, format.chosen(), &filter, &received).await.map(download::export)?)
}
