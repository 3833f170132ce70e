use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use itertools::Itertools;
use loadgate_app::components::{Badge, Grid, GridCell, Reason, Tone};
use loadgate_app::pages::close::periods::{PeriodCard, PeriodsPage};
use loadgate_app::paths;
use loadgate_core::manifest::Period;
use loadgate_core::{Permission, Totals, some_of};
use loadgate_gate::Result;

use crate::http::problem::Reply;
use crate::http::web::present;
use crate::http::web::present::Said;
use crate::http::web::visitor::{Visitor, form_error};

pub async fn list(visitor: Visitor) -> Reply {
    visitor.show(page(&visitor, None).await?).await
}

pub async fn reopen(visitor: Visitor, Path(id): Path<i64>, Form(Said { comment }): Form<Said>) -> Reply {
    let (status, error) = match visitor.service.propose_reopening(&visitor.actor, id, &comment).await {
        Ok(review) => return Ok(Redirect::to(&paths::review(review.id.0)).into_response()),
        Err(error) => form_error(error, None)?,
    };
    visitor.show_as(status, PeriodsPage { error: Some(error), ..page(&visitor, Some((id, comment))).await? }).await
}

/// `reopening` is the period whose form was refused, and what was typed in it.
async fn page(visitor: &Visitor, reopening: Option<(i64, String)>) -> Result<PeriodsPage> {
    let Visitor { actor, service, .. } = visitor;
    let card = |period: Period| {
        let restated = period.restatements.iter().map(|restated| {
            (
                format!("by review {}, {}", restated.review_id, visitor.moment(restated.at)),
                paths::review(restated.review_id.0),
                present::money(&restated.totals),
            )
        });
        PeriodCard {
            title: format!(
                "{}, {}",
                visitor.names.feed(&period.feed),
                loadgate_app::format::days(period.from, period.to)
            ),
            state: state(&period),
            closed: closed(visitor, &period),
            notes: notes(visitor, &period),
            totals: present::money(&period.totals),
            totals_now: present::money(&period.totals_now),
            restatements: restated.collect(),
            reopening: reopening_form(visitor, &period).map(|form| Reason {
                typed: reopening.clone().filter(|(id, _)| *id == period.id).map(|(_, text)| text),
                ..form
            }),
        }
    };

    let (of_closes, single): (Vec<Period>, Vec<Period>) =
        service.periods(actor).await?.into_iter().partition(|period| period.close_id.is_some());
    let mut rows = Vec::new();
    for all in of_closes.chunk_by(|one, other| one.close_id == other.close_id) {
        let href = paths::close(all[0].close_id.unwrap_or_default());
        let sum = async |totals: fn(&Period) -> &Totals| {
            let sums = service.sums(all.iter().map(|period| (&*period.feed, totals(period).clone())).collect()).await?;
            let groups = sums.groups.iter().map(|group| (format!("{}: {}", group.group, group.totals.grouped()), None));
            Result::<_>::Ok(match &sums.totals {
                Some(totals) => GridCell::money(present::money(totals)),
                None => GridCell::text("By feed").to(href.clone()).noting(groups),
            })
        };
        let days = present::span(all.iter().flat_map(|period| [period.from, period.to])).unwrap_or_default();
        let feeds = some_of(&all.iter().map(|period| visitor.names.feed(&period.feed)).unique().collect_vec());
        rows.push(vec![
            GridCell::text(days).to(href.clone()).noting([(feeds, None)]),
            GridCell::text(state_of_close(all).words),
            sum(|period| &period.totals).await?,
            sum(|period| &period.totals_now).await?,
        ]);
    }
    Ok(PeriodsPage {
        closes: Grid { heads: present::heads(&["Close", "State"], &["At the close", "Counts now"]), rows },
        periods: single.into_iter().map(card).collect(),

        error: None,
    })
}

pub(crate) fn state(period: &Period) -> Badge {
    let (tone, words) = match period {
        Period { reopened_at: Some(_), .. } => (Tone::Quiet, "Reopened"),
        Period { reopening_id: Some(_), .. } => (Tone::Waiting, "Closed, and a reopening awaits review"),
        _ if period.restatements.is_empty() => (Tone::Good, "Closed"),
        _ => (Tone::Waiting, "Closed, and restated"),
    };
    Badge::without_code(tone, words)
}

pub(crate) fn closed(visitor: &Visitor, period: &Period) -> String {
    let why = if period.comment.is_empty() { ".".to_owned() } else { format!(": “{}”", period.comment) };
    format!("Closed by {} on {}{why}", period.closed_by, visitor.moment(period.closed_at))
}

pub(crate) fn notes(visitor: &Visitor, period: &Period) -> Vec<loadgate_app::components::Said> {
    let reopening = period.reopening_id.map(|id| {
        let said = match period.reopened_at {
            Some(at) => format!("Reopened on {}, by {}.", visitor.moment(at), period.reopened_by.join(" and ")),
            None => format!("Review {id} proposes to reopen it."),
        };
        (said, Some(paths::review(id.0)))
    });
    let open =
        period.blockers.iter().map(present::blocker).map(|(said, href)| (format!("Open at its close: {said}"), href));
    let old_way =
        (!period.by_row_date).then(|| ("Here a batch is totalled under the date of its last row.".to_owned(), None));
    reopening.into_iter().chain(open).chain(old_way).collect()
}

pub(super) fn reopening_form(visitor: &Visitor, period: &Period) -> Option<Reason> {
    (period.reopening_id.is_none() && visitor.may(Permission::Decide)).then(|| Reason {
        field: format!("reopen-{}", period.id),
        action: paths::reopen_period(period.id),
        summary: "Reopen these days",
        explanation: "The whole close reopens, once a second person approves.",
        button: "Propose to reopen it",
        typed: None,
    })
}

/// That of the period which is least closed.
pub(super) fn state_of_close<'a>(periods: impl IntoIterator<Item = &'a Period>) -> Badge {
    let least = periods.into_iter().max_by_key(|period| {
        (period.reopened_at.is_some(), period.reopening_id.is_some(), !period.restatements.is_empty())
    });
    match least {
        Some(period) if period.reopened_at.is_none() => state(period),
        _ => Badge::without_code(Tone::Waiting, "Reopened"),
    }
}
