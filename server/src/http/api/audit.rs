use axum::extract::State;
use axum::response::Response;

use super::Bearer;
use crate::http::download::{self, Format};
use crate::http::params::Params;
use crate::service::audit::TrailFilter;
use crate::service::{Result, Service};

/// The audit trail, oldest first.
#[utoipa::path(get, path = "/audit/export", params(Format, TrailFilter), responses((status = 200, content_type = "application/x-ndjson")))]
pub(super) async fn export_audit(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(format): Params<Format>,
    Params(filter): Params<TrailFilter>,
) -> Result<Response> {
    download::audit(&service, &actor, format, filter).await
}
