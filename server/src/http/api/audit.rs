use axum::Json;
use axum::extract::State;
use axum::response::Response;

use super::Bearer;
use crate::domain::chain::Checkpoint;
use crate::http::download::{self, Format};
use crate::http::params::Params;
use crate::service::audit::TrailFilter;
use crate::service::evidence::PackRequest;
use crate::service::loads::LoadFilter;
use crate::service::manifest::Received;
use crate::service::{Result, Service};

/// The audit trail, oldest first. With any filter but time it is an extract, and each line says so.
#[utoipa::path(get, path = "/audit/export", params(Format, TrailFilter), responses((status = 200,
    content(("application/x-ndjson"), ("text/csv"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub(super) async fn export_audit(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(format): Params<Format>,
    Params(filter): Params<TrailFilter>,
) -> Result<Response> {
    service.export_audit(&actor, format.chosen(), filter).await.map(download::export)
}

/// The last event's number and hash, to be kept elsewhere.
#[utoipa::path(get, path = "/audit/checkpoint", responses((status = 200, body = Checkpoint)))]
pub(super) async fn show_checkpoint(State(service): State<Service>, Bearer(actor): Bearer) -> Result<Json<Checkpoint>> {
    service.checkpoint(&actor).await.map(Json)
}

/// The evidence pack for a feed and period.
#[utoipa::path(get, path = "/audit/pack", params(PackRequest), responses((status = 200, content_type = "application/zip")))]
pub(super) async fn export_pack(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(request): Params<PackRequest>,
) -> Result<Response> {
    service.evidence_pack(&actor, &request).await.map(download::export)
}

/// The manifest, oldest first.
#[utoipa::path(get, path = "/manifest/export", params(Format, Received, LoadFilter), responses((status = 200,
    content(("application/x-ndjson"), ("text/csv"), ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")))))]
pub(super) async fn export_manifest(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(format): Params<Format>,
    Params(received): Params<Received>,
    Params(filter): Params<LoadFilter>,
) -> Result<Response> {
    service.export_manifest(&actor, format.chosen(), &filter, &received).await.map(download::export)
}
