use axum::Json;
use axum::extract::{Path, State};
use axum::response::Response;

use super::Bearer;
use crate::domain::ids::LoadId;
use crate::http::download;
use crate::http::params::Params;
use crate::service::loads::{CsvFor, Load, LoadFilter};
use crate::service::paging::{Page, Paging};
use crate::service::{Result, Service};

/// The manifest, oldest first.
#[utoipa::path(get, path = "/loads", params(LoadFilter, Paging), responses((status = 200, body = Page<Load>)))]
pub(super) async fn list_loads(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(filter): Params<LoadFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<Load>>> {
    service.loads(&actor, &filter, paging).await.map(Json)
}

/// One load.
#[utoipa::path(get, path = "/loads/{id}", responses((status = 200, body = Load)))]
pub(super) async fn show_load(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<LoadId>,
) -> Result<Json<Load>> {
    service.load(&actor, id).await.map(Json)
}

/// Its rows in canonical form, exactly as stored.
#[utoipa::path(get, path = "/loads/{id}/rows", responses((status = 200, content_type = "text/csv")))]
pub(super) async fn download_rows(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Path(id): Path<LoadId>,
) -> Result<Response> {
    download::rows(&service, &actor, id, CsvFor::Programs).await
}
