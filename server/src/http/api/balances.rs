use axum::Json;
use axum::extract::Path;
use loadgate_core::LoadId;
use loadgate_core::assure::answer::Answer;
use loadgate_core::assure::balance::Balance;
use loadgate_core::assure::item::OpenKind;
use loadgate_gate::open::balances::BalanceFilter;
use loadgate_gate::paging::{Page, Paging};

use super::answers::unless_it_waits;
use super::request::{Caller, Comment, JsonBody};
use crate::http::params::Params;
use crate::http::problem::Reply;

/// Each counted load's balances, by feed, vendor, currency and date.
#[utoipa::path(get, path = "/balances", params(BalanceFilter, Paging), responses((status = 200, body = Page<Balance>)))]
pub async fn list_balances(
    Caller(service, actor): Caller,
    Params(filter): Params<BalanceFilter>,
    Params(paging): Params<Paging>,
) -> Reply<Json<Page<Balance>>> {
    Ok(Json(service.balances(&actor, &filter, paging).await?))
}

/// Say why this load does not open where the one before closed.
#[utoipa::path(post, path = "/loads/{id}/explain-break", request_body = Comment,
    responses((status = 200, body = Page<Balance>),
    (status = 202, description = "It waits for a second person", body = Answer)))]
pub async fn explain_break(
    Caller(service, actor): Caller,
    Path(id): Path<LoadId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply {
    let answer = service.answer_for_load(&actor, OpenKind::Break, id, &said.comment).await?;
    unless_it_waits(&answer, Json(Page::whole(service.balances_of_load(&actor, id).await?)))
}
