//! Totals, and the rows behind them.

use axum::Json;
use axum::response::IntoResponse;
use loadgate_core::totals::Compare;
use loadgate_gate::figures::search::{Hit, RowFilter};
use loadgate_gate::figures::totals::TotalsAnswer;
use loadgate_gate::invalid;
use loadgate_gate::paging::{Page, Paging};

use super::request::Caller;
use crate::http::download;
use crate::http::params::Params;
use crate::http::problem::Reply;
use crate::http::totals_query::TotalsQuery;

/// What counts in a range of days, by each row's own date.
#[utoipa::path(get, path = "/totals", params(
    ("from" = String, Query, description = "The first day"),
    ("to" = String, Query, description = "The last day, included"),
    ("feed" = Option<String>, Query, description = "One or several; by default all"),
    ("by" = Option<String>, Query, description = "Any of vendor, day, month and the text columns"),
    ("sum" = Option<String>, Query, description = "Further decimal columns to add up"),
    ("compare" = Option<String>, Query, description = "`previous`, for the period before"),
    ("as_of" = Option<String>, Query, description = "An RFC 3339 time to compare with"),
    ("format" = Option<String>, Query, description = "csv, xlsx or jsonl, for a download")),
    responses((status = 200, body = TotalsAnswer)))]
pub async fn show_totals(Caller(service, actor): Caller, query: TotalsQuery) -> Reply {
    let as_of = query.one("as_of").map(|text| text.parse().map(Compare::AsOf)).transpose();
    let question = query.question(None, as_of.map_err(|_| invalid!("Give `as_of` like 2026-06-01T08:00:00Z."))?)?;
    match query.one("format").map(str::parse) {
        None => Ok(Json(service.totals(&actor, &question).await?).into_response()),
        Some(Ok(format)) => Ok(service.export_totals(&actor, &question, format).await.map(download::export)?),
        Some(Err(_)) => Err(invalid!("`format` is csv, xlsx or jsonl.").into()),
    }
}

/// Rows of all feeds, whether they count or not, those of the newest loads first.
#[utoipa::path(get, path = "/rows", params(RowFilter, Paging), responses((status = 200, body = Page<Hit>)))]
pub async fn find_rows(
    Caller(service, actor): Caller,
    Params(filter): Params<RowFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Hit>>> {
    let found = service.find_rows(&actor, &filter, paging).await?;
    Ok(Json(Page { next: found.next, items: found.items.into_iter().map(Hit::from).collect() }))
}
