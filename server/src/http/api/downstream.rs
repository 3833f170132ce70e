//! What later stages of a pipeline ask.

use axum::Json;
use axum::extract::Path;
use loadgate_core::assure::delivery::Delivery;
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::manifest::changes::CountChange;
use loadgate_gate::open::day::{DayCheck, DayQuestion};
use loadgate_gate::open::deliveries::DeliveryRange;
use loadgate_gate::paging::{Page, Paging};
use loadgate_gate::publish::{Publication, PublicationFilter, Statements, Wanted};

use super::request::Caller;
use crate::http::params::Params;
use crate::http::problem::Reply;

/// For each vendor and business date, how its file stands.
#[utoipa::path(get, path = "/deliveries", params(DeliveryRange), responses((status = 200, body = Page<Delivery>)))]
pub async fn list_deliveries(
    Caller(service, actor): Caller,
    Params(range): Params<DeliveryRange>,
) -> Reply<Json<Page<Delivery>>> {
    Ok(Json(Page::whole(service.deliveries(&actor, &range).await?)))
}

/// Loads that began or ceased to count, in commit order.
#[utoipa::path(get, path = "/changes", params(FeedFilter, Paging), responses((status = 200, body = Page<CountChange>)))]
pub async fn list_changes(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<CountChange>>> {
    Ok(Json(service.changes(&actor, &filter, paging).await?))
}

/// How far each feed has been published to each `[[publish]]`.
#[utoipa::path(get, path = "/publications", params(PublicationFilter),
    responses((status = 200, body = Page<Publication>)))]
pub async fn list_publications(
    Caller(service, actor): Caller,
    Params(filter): Params<PublicationFilter>,
) -> Reply<Json<Page<Publication>>> {
    Ok(Json(Page::whole(service.publications(&actor, &filter).await?)))
}

/// The statements that give a warehouse a view of the feed's published copy.
#[utoipa::path(get, path = "/feeds/{feed}/warehouse-sql", params(Wanted), responses((status = 200, body = Statements)))]
pub async fn warehouse_sql(
    Caller(service, actor): Caller,
    Path(feed): Path<String>,
    Params(wanted): Params<Wanted>,
) -> Reply<Json<Statements>> {
    Ok(Json(service.warehouse_statements(&actor, &feed, &wanted).await?))
}

/// Whether a day can be relied on: in all feeds, in one, or for one vendor. `loadgate check` asks this.
#[utoipa::path(get, path = "/check", params(DayQuestion), responses((status = 200, body = DayCheck)))]
pub async fn check_day(Caller(service, actor): Caller, Params(question): Params<DayQuestion>) -> Reply<Json<DayCheck>> {
    Ok(Json(service.check_day(&actor, &question).await?))
}

/// After a restore, start inboxes, channels and publishing again. The answer says whether they were paused.
#[utoipa::path(post, path = "/resume", responses((status = 200, body = bool)))]
pub async fn resume(Caller(service, actor): Caller) -> Reply<Json<bool>> {
    Ok(Json(service.resume(&actor).await?))
}
