//! What a reviewer can do on an arrival's page.

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::paths;
use loadgate_core::{ArrivalId, LoadId};

use super::arrival;
use super::arrival_forms::{ACKNOWLEDGE, CONFIRM, REOPEN, WITHDRAW};
use super::present::{RowOffset, Said};
use super::visitor::{Visitor, form_error};
use crate::service::{Error, Result};

pub async fn acknowledge(
    visitor: Visitor,
    Path(id): Path<ArrivalId>,
    Form(Said { comment }): Form<Said>,
) -> Result<Response> {
    match visitor.service.acknowledge(&visitor.actor, id, &comment).await {
        Ok(_) => Ok(Redirect::to(&paths::arrival(id.0)).into_response()),
        Err(error) => refused(&visitor, (id, None), ACKNOWLEDGE, comment, error).await,
    }
}

pub async fn reopen(
    visitor: Visitor,
    Path(id): Path<ArrivalId>,
    Form(Said { comment }): Form<Said>,
) -> Result<Response> {
    match visitor.service.reopen(&visitor.actor, id, &comment).await {
        Ok(_) => Ok(Redirect::to(&paths::arrival(id.0)).into_response()),
        Err(error) => refused(&visitor, (id, None), REOPEN, comment, error).await,
    }
}

pub async fn withdraw(
    visitor: Visitor,
    Path(id): Path<LoadId>,
    Form(Said { comment }): Form<Said>,
) -> Result<Response> {
    let Visitor { actor, service, .. } = &visitor;
    match service.propose_withdrawal(actor, id, &comment).await {
        Ok(review) => Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => {
            refused(&visitor, (service.load(actor, id).await?.arrival_id, Some(id)), WITHDRAW, comment, error).await
        }
    }
}

pub async fn confirm(visitor: Visitor, Path(id): Path<LoadId>, Form(Said { comment }): Form<Said>) -> Result<Response> {
    let Visitor { actor, service, .. } = &visitor;
    match service.confirm(actor, id, &comment).await {
        Ok(_) => Ok(Redirect::to(&paths::load(id.0)).into_response()),
        Err(error) => {
            refused(&visitor, (service.load(actor, id).await?.arrival_id, Some(id)), CONFIRM, comment, error).await
        }
    }
}

async fn refused(
    visitor: &Visitor,
    (id, load): (ArrivalId, Option<LoadId>),
    field: &'static str,
    comment: String,
    error: Error,
) -> Result<Response> {
    let (status, error) = form_error(error, Some(field).filter(|_| comment.trim().is_empty()))?;
    let uri = paths::arrival(id.0).parse().unwrap_or_default();
    let mut page = arrival::page(visitor, id, load, &uri, RowOffset::default()).await?;
    if let Some(action) = page.actions.iter_mut().find(|action| action.field == field) {
        action.typed = Some(comment);
    }
    page.error = Some(error);
    visitor.show_as(status, page).await
}
