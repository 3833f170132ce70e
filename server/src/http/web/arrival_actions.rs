//! What a reviewer can do on an arrival's page.

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::components::Reason;
use loadgate_app::paths;

use super::arrival;
use super::present::{RowOffset, Said};
use super::visitor::{Visitor, form_error};
use crate::domain::access::Permission;
use crate::domain::codes::Status;
use crate::domain::ids::{ArrivalId, LoadId};
use crate::service::loads::Load;
use crate::service::{Error, Result};

const ACKNOWLEDGE: &str = "acknowledge";
const WITHDRAW: &str = "withdraw";
const REOPEN: &str = "reopen";

pub(super) fn offered(visitor: &Visitor, load: &Load, is_newest_reading: bool) -> Vec<Reason> {
    let acknowledge = Reason {
        field: ACKNOWLEDGE.to_owned(),
        action: paths::acknowledge(load.arrival_id.0),
        summary: "Acknowledge this quarantine",
        explanation: "It leaves the list of those that want attention, with its earlier repeats. It still does not count.",
        button: "Acknowledge it",
        typed: None,
    };
    let withdraw = Reason {
        field: WITHDRAW.to_owned(),
        action: paths::withdraw(load.id.0),
        summary: "Take these rows out of reports",
        explanation: "For a file that should never have counted. It counts until a second person approves.",
        button: "Propose the withdrawal",
        typed: None,
    };
    let reopen = Reason {
        field: REOPEN.to_owned(),
        action: paths::reopen(load.arrival_id.0),
        summary: "Read this file again",
        explanation: "Do this after the feed has been mended, or if the decision was wrong. A quarantined file is decided \
                      afresh. Any other waits for a second person, and what counts stays until then.",
        button: "Reopen it under today's feed",
        typed: None,
    };
    let actions = [
        (acknowledge, is_newest_reading && load.status == Status::Quarantined && load.acknowledgement.is_none()),
        (withdraw, load.status == Status::Accepted && load.withdrawal_id.is_none()),
        (reopen, true),
    ];
    actions
        .into_iter()
        .filter(|(_, applies)| *applies && visitor.may(Permission::Decide))
        .map(|(action, _)| action)
        .collect()
}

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
