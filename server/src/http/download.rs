//! The downloads that the API and the pages share.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt};
use loadgate_core::{Actor, ArrivalId, ExportFormat, LoadId, ReviewId};
use loadgate_gate::manifest::loads::CsvFor;
use loadgate_gate::reviews::DiffFilter;
use loadgate_gate::table::Export;
use loadgate_gate::{Error, Result, Service};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::http::problem::Reply;

const CSV: &str = "text/csv; charset=utf-8";
pub const PARQUET: &str = "application/vnd.apache.parquet";
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

#[derive(Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Format {
    /// Default `jsonl`.
    #[param(inline)]
    format: Option<ExportFormat>,
}

pub async fn file(service: &Service, actor: &Actor, id: ArrivalId) -> Reply {
    let (arrival, bytes) = service.export_file(actor, id).await?;
    Ok(attachment(&arrival.filename, "application/octet-stream", bytes.map_err(Error::from)))
}

pub async fn decrypted_file(service: &Service, actor: &Actor, id: ArrivalId) -> Reply {
    let (arrival, bytes) = service.export_decrypted_file(actor, id).await?;
    Ok(attachment(&arrival.filename, "application/octet-stream", bytes.map_err(Error::from)))
}

/// Whatever its name says that it is, no browser shows it as a page.
pub async fn attached(service: &Service, actor: &Actor, id: i64) -> Reply {
    let Export { filename, bytes } = service.export_attachment(actor, id).await?;
    Ok(attachment(&filename, "application/octet-stream", bytes))
}

pub async fn rows(service: &Service, actor: &Actor, id: LoadId, reader: CsvFor) -> Reply {
    Ok(attachment(&format!("load-{id}.csv"), CSV, service.export_rows(actor, id, reader).await?))
}

pub async fn diff(service: &Service, actor: &Actor, id: ReviewId, filter: DiffFilter) -> Reply {
    let rows = service.export_diff(actor, &service.review(actor, id).await?, filter).await?;
    Ok(attachment(&format!("review-{id}-diff.csv"), CSV, rows))
}

impl Format {
    pub fn chosen(self) -> ExportFormat {
        self.format.unwrap_or(ExportFormat::Jsonl)
    }
}

pub fn export(Export { filename, bytes }: Export) -> Response {
    let content_type = match filename.rsplit('.').next() {
        Some("csv") => CSV,
        Some("parquet") => PARQUET,
        Some("jsonl") => "application/x-ndjson",
        Some("xlsx") => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        _ => "application/zip",
    };
    attachment(&filename, content_type, bytes)
}

/// For pages. Without a byte-order mark, Excel misreads all that is not ASCII.
pub async fn for_spreadsheets(response: Response) -> Response {
    if response.headers().get(header::CONTENT_TYPE).is_none_or(|kind| kind != CSV) {
        return response;
    }
    let mark = futures_util::stream::iter([Ok(Bytes::from("\u{feff}"))]);
    response.map(|body| Body::from_stream(mark.chain(body.into_data_stream())))
}

/// An error midway breaks the connection, so a download is whole or visibly failed.
fn attachment(
    filename: &str,
    content_type: &str,
    bytes: impl Stream<Item = Result<Bytes>> + Send + 'static,
) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(filename, ENCODED));
    let bytes = bytes.inspect_err(|error| tracing::error!(%error, "a download failed"));
    let headers = [(header::CONTENT_TYPE, content_type.to_owned()), (header::CONTENT_DISPOSITION, disposition)];
    (headers, Body::from_stream(bytes)).into_response()
}
