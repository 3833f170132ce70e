use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, header};
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::item::OpenKind;
use loadgate_core::manifest::LoadFilter;
use loadgate_core::{Load, LoadId};
use loadgate_gate::manifest::loads::CsvFor;
use loadgate_gate::paging::{Page, Paging};

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody};
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;

/// The manifest, oldest first.
#[utoipa::path(get, path = "/loads", params(LoadFilter, Paging), responses((status = 200, body = Page<Load>)))]
pub async fn list_loads(
    Caller(service, actor): Caller,
    Params(filter): Params<LoadFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Load>>> {
    Ok(Json(service.loads(&actor, &filter, paging).await?))
}

/// One load.
#[utoipa::path(get, path = "/loads/{id}", responses((status = 200, body = Load)))]
pub async fn show_load(Caller(service, actor): Caller, Path(id): Path<LoadId>) -> Reply<Json<Load>> {
    Ok(Json(service.load(&actor, id).await?))
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RowsAs {
    /// `parquet`; by default, CSV.
    format: Option<String>,
    /// The decimals of every amount in Parquet. Default 9.
    scale: Option<u8>,
}

/// Its rows in canonical form, exactly as stored.
#[utoipa::path(get, path = "/loads/{id}/rows", params(RowsAs), responses((status = 200, content_type = "text/csv")))]
pub async fn download_rows(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    Params(wanted): Params<RowsAs>,
    headers: HeaderMap,
) -> Reply {
    if wanted.format.as_deref() == Some("parquet")
        || headers.get(header::ACCEPT).is_some_and(|kind| kind == download::PARQUET)
    {
        return Ok(service.export_rows_as_parquet(&actor, id, wanted.scale).await.map(download::export)?);
    }
    download::rows(&service, &actor, id, CsvFor::Programs).await
}

/// Say that it is right, though a later file leaves it out.
#[utoipa::path(post, path = "/loads/{id}/confirm", request_body = Comment, responses((status = 200, body = Load),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn confirm(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply {
    let answer = service.answer_for_load(&actor, OpenKind::LeftOut, id, &said.comment).await?;
    unless_it_waits(&answer, Json(service.load(&actor, id).await?))
}
