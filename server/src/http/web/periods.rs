use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect, Response};
use loadgate_app::components::{Badge, Reason, Tone};
use loadgate_app::pages::periods::{PeriodCard, PeriodsPage, TypedPeriod};
use loadgate_app::paths;
use loadgate_core::Permission;
use loadgate_core::manifest::Period;
use serde::Deserialize;

use super::present::{self, Said};
use super::visitor::{Visitor, form_error};
use crate::service::periods::Closing;
use crate::service::{Result, invalid};

pub async fn list(visitor: Visitor) -> Result<Response> {
    visitor.show(page(&visitor, TypedPeriod::default(), None).await?).await
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Typed {
    feed: String,
    from: String,
    to: String,
    comment: String,
}

pub async fn close(visitor: Visitor, Form(Typed { feed, from, to, comment }): Form<Typed>) -> Result<Response> {
    visitor.actor.require(Permission::Decide)?;
    let outcome = match (from.parse(), to.parse()) {
        (Ok(from), Ok(to)) => {
            visitor.service.close_period(&visitor.actor, &feed, &Closing { from, to, comment: comment.clone() }).await
        }
        _ => Err(invalid!("Write both days like 2026-05-31.")),
    };
    let Err(error) = outcome else {
        return Ok(Redirect::to(paths::PERIODS).into_response());
    };
    let (status, error) = form_error(error, Some("to"))?;
    visitor
        .show_as(
            status,
            PeriodsPage { error: Some(error), ..page(&visitor, TypedPeriod { feed, from, to, comment }, None).await? },
        )
        .await
}

pub async fn reopen(visitor: Visitor, Path(id): Path<i64>, Form(Said { comment }): Form<Said>) -> Result<Response> {
    let (status, error) = match visitor.service.propose_reopening(&visitor.actor, id, &comment).await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => form_error(error, None)?,
    };
    visitor
        .show_as(
            status,
            PeriodsPage { error: Some(error), ..page(&visitor, TypedPeriod::default(), Some((id, comment))).await? },
        )
        .await
}

/// `reopening` is the period whose form was refused, and what was typed in it.
async fn page(visitor: &Visitor, typed: TypedPeriod, reopening: Option<(i64, String)>) -> Result<PeriodsPage> {
    let Visitor { actor, service, .. } = visitor;
    let card = |period: Period| {
        let (tone, words) = match (period.reopened_at, period.restatements.is_empty()) {
            (Some(_), _) => (Tone::Quiet, "Reopened"),
            (None, true) => (Tone::Good, "Closed"),
            (None, false) => (Tone::Waiting, "Closed, and restated"),
        };
        let restated = period.restatements.iter().map(|restated| {
            (
                format!("by review {}, {}", restated.review_id, visitor.moment(restated.at)),
                paths::review(restated.review_id.0),
                present::money(&restated.totals),
            )
        });
        PeriodCard {
            title: format!("{}, {} to {}", period.feed, period.from, period.to),
            state: Badge::without_code(tone, words),
            closed: format!(
                "Closed by {} at {}. {}",
                period.closed_by,
                visitor.moment(period.closed_at),
                period.comment
            ),
            totals: present::money(&period.totals),
            totals_now: present::money(&period.totals_now),
            restatements: restated.collect(),
            reopening: (period.reopened_at.is_none() && visitor.may(Permission::Decide)).then(|| Reason {
                field: format!("reopen-{}", period.id),
                action: paths::reopen_period(period.id),
                summary: "Reopen this period",
                explanation: "It stays closed until a second person approves.",
                button: "Propose to reopen it",
                typed: reopening.clone().filter(|(id, _)| *id == period.id).map(|(_, text)| text),
            }),
        }
    };
    let feeds = present::choices(service.feed_names(actor).await?);
    Ok(PeriodsPage {
        periods: service.periods(actor).await?.into_iter().map(card).collect(),
        typed: (visitor.may(Permission::Decide) && !feeds.is_empty()).then_some(typed),
        feeds,
        error: None,
    })
}
