use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use loadgate_core::sensitive::Erasure;
use loadgate_core::{ArrivalId, Review, ReviewId};
use loadgate_gate::erasure::Erase;
use serde::{Deserialize, Serialize};

use super::request::{Caller, Comment, JsonBody};
use crate::http::problem::Reply;

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct ProposedErasure {
    /// Null for a dry run.
    pub review_id: Option<ReviewId>,
    #[serde(flatten)]
    pub erasure: Option<Erasure>,
}

fn waiting(review: Review) -> Reply {
    let proposed = ProposedErasure { review_id: Some(review.id), erasure: review.erasure };
    Ok((StatusCode::ACCEPTED, Json(proposed)).into_response())
}

/// Propose to erase a file that never counted: its bytes and rows.
#[utoipa::path(post, path = "/arrivals/{id}/erase", request_body = Comment,
    responses((status = 202, description = "It awaits a second person", body = ProposedErasure)))]
pub async fn erase_file(
    Caller(service, actor): Caller,
    Path(id): Path<ArrivalId>,
    JsonBody(said): JsonBody<Comment>,
) -> Reply {
    waiting(service.propose_file_erasure(&actor, id, &said.comment).await?)
}

/// Propose to erase a text, or every card number, wherever it stands.
#[utoipa::path(post, path = "/erasures", request_body = Erase, responses(
    (status = 202, description = "It awaits a second person", body = ProposedErasure),
    (status = 200, description = "A dry run", body = ProposedErasure)))]
pub async fn erase(Caller(service, actor): Caller, JsonBody(asked): JsonBody<Erase>) -> Reply {
    if asked.dry_run {
        let erasure = Some(service.try_erasure(&actor, &asked).await?);
        return Ok(Json(ProposedErasure { review_id: None, erasure }).into_response());
    }
    waiting(service.propose_erasure(&actor, &asked).await?)
}
