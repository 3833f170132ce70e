//! What a reviewer can do on an arrival's page.

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use loadgate_app::pages::intake::arrival::ArrivalPage;
use loadgate_app::paths;
use loadgate_core::{ArrivalId, LoadId};
use loadgate_gate::{Error, invalid};
use serde::Deserialize;

use super::arrival;
use super::arrival_forms::{ERASE, REOPEN, WITHDRAW};
use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::{RowOffset, Said};
use crate::http::web::visitor::{Visitor, form_error};

pub async fn reopen(visitor: Visitor, Path(id): Path<ArrivalId>, Form(Said { comment }): Form<Said>) -> Reply {
    match visitor.service.reopen(&visitor.actor, id, &comment).await {
        Ok(_) => Ok(Redirect::to(&paths::arrival(id.0)).into_response()),
        Err(error) => refused(&visitor, (id, None), REOPEN, comment, error).await,
    }
}

pub async fn erase(visitor: Visitor, Path(id): Path<ArrivalId>, Form(Said { comment }): Form<Said>) -> Reply {
    match visitor.service.propose_file_erasure(&visitor.actor, id, &comment).await {
        Ok(review) => Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => refused(&visitor, (id, None), ERASE, comment, error).await,
    }
}

pub async fn withdraw(visitor: Visitor, Path(id): Path<LoadId>, Form(pairs): Form<Vec<(String, String)>>) -> Reply {
    let Withdrawal { comment, lines } = present::with_lists(&pairs)?;
    let Visitor { actor, service, .. } = &visitor;
    let proposed = async {
        let numbers = present::typed_lines(lines.as_deref().unwrap_or_default())?;
        if lines.is_some() && numbers.is_empty() {
            return Err(invalid!("Tick the rows to leave out."));
        }
        service.propose_withdrawal(actor, id, &numbers, &comment).await
    };
    let error = match proposed.await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => error,
    };
    let arrival = service.load(actor, id).await?.arrival_id;
    let Some(lines) = lines else { return refused(&visitor, (arrival, Some(id)), WITHDRAW, comment, error).await };
    let (status, error) = form_error(error, None)?;
    let uri = paths::arrival(arrival.0).parse().unwrap_or_default();
    let page = arrival::page(&visitor, arrival, Some(id), &uri, RowOffset::default()).await?;
    visitor.show_as(status, ArrivalPage { leaving_out: Some([lines, comment]), error: Some(error), ..page }).await
}

#[derive(Deserialize)]
pub struct Withdrawal {
    #[serde(default)]
    comment: String,
    lines: Option<String>,
}

async fn refused(
    visitor: &Visitor,
    (id, load): (ArrivalId, Option<LoadId>),
    field: &'static str,
    comment: String,
    error: Error,
) -> Reply {
    let (status, error) = form_error(error, Some(field).filter(|_| comment.trim().is_empty()))?;
    let uri = paths::arrival(id.0).parse().unwrap_or_default();
    let mut page = arrival::page(visitor, id, load, &uri, RowOffset::default()).await?;
    if let Some(action) = page.actions.iter_mut().find(|action| action.field == field) {
        action.typed = Some(comment);
    }
    page.error = Some(error);
    visitor.show_as(status, page).await
}
