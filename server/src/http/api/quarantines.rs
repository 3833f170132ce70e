use axum::Json;
use axum::extract::Path;
use loadgate_core::ArrivalId;
use loadgate_core::assure::answer::Answer;
use loadgate_gate::feeds::FeedFilter;
use loadgate_gate::feeds::mend::{MendRequest, Mended};
use loadgate_gate::open::quarantines::Quarantine;
use loadgate_gate::paging::{Page, Paging};

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Open quarantines, with the repeats of one as one.
#[utoipa::path(get, path = "/quarantines", params(FeedFilter, Paging),
    responses((status = 200, body = Page<Quarantine>)))]
pub async fn list_quarantines(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Quarantine>>> {
    Ok(Json(service.quarantines(&actor, filter.feed.as_deref(), paging).await?))
}

/// Acknowledge a quarantine and its earlier repeats. The answer lists their arrivals.
#[utoipa::path(post, path = "/arrivals/{id}/acknowledge", request_body = Comment,
    responses((status = 200, body = Page<ArrivalId>),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn acknowledge(
    Caller(service, actor): Caller,
    Path(id): Path<ArrivalId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply {
    let (answer, arrivals) = service.acknowledge(&actor, id, &said.comment).await?;
    unless_it_waits(&answer, Json(Page::whole(arrivals)))
}

/// End the quarantines from before 0.3.0 that a later file has settled; newer ones end by themselves. It lists their arrivals.
#[utoipa::path(post, path = "/quarantines/clear", params(FeedFilter), request_body = Comment,
    responses((status = 200, body = Page<ArrivalId>)))]
pub async fn clear_settled(
    Caller(service, actor): Caller,
    Params(filter): Params<FeedFilter>,
    _said: JsonBody<Comment>,
) -> Reply<Json<Page<ArrivalId>>> {
    Ok(Json(Page::whole(service.clear_settled(&actor, filter.feed.as_deref()).await?)))
}

/// What is wrong with a refused file, as a text for its vendor.
#[utoipa::path(get, path = "/arrivals/{id}/letter", responses((status = 200, content_type = "text/plain", body = String)))]
pub async fn show_letter(Caller(service, actor): Caller, Path(id): Path<ArrivalId>) -> Reply<String> {
    Ok(service.letter(&actor, id).await?)
}

/// Mend the feed for this refused file's new layout, and let in every file that waits for that.
#[utoipa::path(post, path = "/arrivals/{id}/mend", request_body = MendRequest, responses((status = 200, body = Mended)))]
pub async fn mend(
    Caller(service, actor): Caller,
    Path(id): Path<ArrivalId>,
    JsonBody(request): JsonBody<MendRequest>,
) -> Reply<Json<Mended>> {
    Ok(Json(service.mend(&actor, id, &request).await?))
}
