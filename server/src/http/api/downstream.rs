//! What later stages of a pipeline ask.

use axum::Json;

use super::request::Caller;
use crate::http::params::Params;
use crate::service::Result;
use crate::service::changes::CountChange;
use crate::service::deliveries::{Delivery, DeliveryRange};
use crate::service::feeds::FeedFilter;
use crate::service::paging::{Page, Paging};
use crate::service::publishing::{Publication, PublicationFilter, Statements, Wanted};
use axum::extract::Path;

/// For each vendor and business date, how its file stands.
#[utoipa::path(get, path = "/deliveries", params(DeliveryRange), responses((status = 200, body = Page<Delivery>)))]
pub async fn list_deliveries(
    Caller(service, actor): Caller,
    Params(range): Params<DeliveryRange>,
) -> Result<Json<Page<Delivery>>> {
    Ok(Json(Page::whole(service.deliveries(&actor, &range).await?)))
}

/// Loads that began or ceased to count, in commit order.
#[utoipa::path(get, path = "/changes", params(FeedFilter, Paging), responses((status = 200, body = Page<CountChange>)))]
pub async fn list_changes(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<CountChange>>> {
    service.changes(&actor, &filter, paging).await.map(Json)
}

/// How far each feed has been published to each `[[publish]]`.
#[utoipa::path(get, path = "/publications", params(PublicationFilter),
    responses((status = 200, body = Page<Publication>)))]
pub async fn list_publications(
    Caller(service, actor): Caller,
    Params(filter): Params<PublicationFilter>,
) -> Result<Json<Page<Publication>>> {
    service.publications(&actor, &filter).await.map(Page::whole).map(Json)
}

/// The statements that give a warehouse a view of the feed's published copy.
#[utoipa::path(get, path = "/feeds/{feed}/warehouse-sql", params(Wanted), responses((status = 200, body = Statements)))]
pub async fn warehouse_sql(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(wanted): Params<Wanted>,
) -> Result<Json<Statements>> {
    service.warehouse_statements(&actor, &feed, &wanted).await.map(Json)
}
