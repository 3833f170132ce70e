//! What later stages of a pipeline ask.

use axum::Json;
use axum::extract::State;

use super::Bearer;
use crate::http::params::Params;
use crate::service::changes::CountChange;
use crate::service::deliveries::{Delivery, DeliveryRange};
use crate::service::feeds::FeedFilter;
use crate::service::paging::{Page, Paging};
use crate::service::{Result, Service};

/// For each vendor and business date, how its file stands.
#[utoipa::path(get, path = "/deliveries", params(DeliveryRange), responses((status = 200, body = Page<Delivery>)))]
pub(super) async fn list_deliveries(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(range): Params<DeliveryRange>,
) -> Result<Json<Page<Delivery>>> {
    Ok(Json(Page { items: service.deliveries(&actor, &range).await?, next: None }))
}

/// Loads that began or ceased to count, in commit order.
#[utoipa::path(get, path = "/changes", params(FeedFilter, Paging), responses((status = 200, body = Page<CountChange>)))]
pub(super) async fn list_changes(
    State(service): State<Service>,
    Bearer(actor): Bearer,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Result<Json<Page<CountChange>>> {
    service.changes(&actor, &filter, paging).await.map(Json)
}
